package dev.tutti.cuda;

import static dev.tutti.cuda.Abi.CUDA_ERROR_NOT_READY;
import static dev.tutti.cuda.Abi.CUDA_ERROR_OUT_OF_MEMORY;
import static dev.tutti.cuda.Abi.CUDA_SUCCESS;
import static dev.tutti.cuda.Abi.CU_EVENT_DISABLE_TIMING;
import static dev.tutti.cuda.Abi.CU_MEMHOSTREGISTER_PORTABLE;
import static dev.tutti.cuda.Abi.CU_MEMORYTYPE_DEVICE;
import static dev.tutti.cuda.Abi.CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL;
import static dev.tutti.cuda.Abi.CU_POINTER_ATTRIBUTE_MEMORY_TYPE;
import static dev.tutti.cuda.Abi.CU_STREAM_NON_BLOCKING;

import dev.tutti.config.Variables;
import dev.tutti.device.Backend;
import dev.tutti.device.Device;
import dev.tutti.ffi.CMemory;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.UUID;
import java.util.function.LongSupplier;

/**
 * One GPU, through its primary context, which the CUDA runtime and so most libraries use too. The
 * context is current only during a call, since threads are the caller's and may be virtual. It is
 * never released, because that would free other libraries' memory.
 */
final class CudaDevice implements Device {
  private final Driver driver;
  private final int index;
  private final long handle;
  private final long context;

  CudaDevice(Driver driver, int index) {
    this.driver = driver;
    this.index = index;
    handle = driver.ask(DriverCall.DEVICE, index);
    context = driver.ask(DriverCall.RETAIN, handle);
  }

  /** Runs calls that need the context. They must not block in Java, or the carrier may change. */
  long inContext(LongSupplier calls) {
    driver.check(driver.attempt(DriverCall.PUSH, context, 0, 0, 0), DriverCall.PUSH);
    try {
      return calls.getAsLong();
    } finally {
      driver.attempt(DriverCall.POP, 0, 0, 0, 0);
    }
  }

  private int attempt(DriverCall call, long a, long b, long c, long d) {
    return (int) inContext(() -> driver.attempt(call, a, b, c, d));
  }

  private void run(DriverCall call, long a, long b, long c, long d) {
    driver.check(attempt(call, a, b, c, d), call);
  }

  private void run(DriverCall call, long a) {
    run(call, a, 0, 0, 0);
  }

  @Override
  public int index() {
    return index;
  }

  String name() {
    try (Arena arena = Arena.ofConfined()) {
      long text = CMemory.struct(arena);
      run(DriverCall.NAME, text, CMemory.STRUCT_BYTES - 1, handle, 0);
      return CMemory.string(text);
    }
  }

  @Override
  public UUID identity() {
    try (Arena arena = Arena.ofConfined()) {
      long name = CMemory.struct(arena);
      run(DriverCall.UUID, name, handle, 0, 0);
      ByteBuffer bytes = ByteBuffer.wrap(CMemory.bytes(name, 2 * Long.BYTES));
      return new UUID(bytes.getLong(), bytes.getLong());
    }
  }

  /** Returns whether an address is in this GPU's memory. */
  boolean holds(long address) {
    return attribute(CU_POINTER_ATTRIBUTE_MEMORY_TYPE, address) == CU_MEMORYTYPE_DEVICE
        && attribute(CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, address) == index;
  }

  private int attribute(int attribute, long address) {
    try (Arena arena = Arena.ofConfined()) {
      long value = CMemory.struct(arena);
      int status = attempt(DriverCall.ATTRIBUTE, value, attribute, address, 0);
      return status == CUDA_SUCCESS ? CMemory.integer(value) : -1;
    }
  }

  @Override
  public long allocate(long bytes) {
    try (Arena arena = Arena.ofConfined()) {
      long address = CMemory.struct(arena);
      int status = attempt(DriverCall.ALLOCATE, address, Math.max(1, bytes), 0, 0);
      if (status == CUDA_ERROR_OUT_OF_MEMORY) {
        throw new OutOfMemoryError("GPU %d has no room for %d bytes".formatted(index, bytes));
      }
      driver.check(status, DriverCall.ALLOCATE);
      return CMemory.word(address);
    }
  }

  @Override
  public void zero(long address, long bytes, long stream) {
    run(DriverCall.FILL, address, 0, bytes, stream);
  }

  @Override
  public void free(long address) {
    run(DriverCall.FREE, address);
  }

  @Override
  public void pin(MemorySegment pages) {
    run(DriverCall.PIN, pages.address(), pages.byteSize(), CU_MEMHOSTREGISTER_PORTABLE, 0);
  }

  @Override
  public void unpin(MemorySegment pages) {
    run(DriverCall.UNPIN, pages.address());
  }

  @Override
  public long openStream() {
    return inContext(() -> driver.ask(DriverCall.OPEN_STREAM, CU_STREAM_NON_BLOCKING));
  }

  @Override
  public void closeStream(long stream) {
    run(DriverCall.CLOSE_STREAM, stream);
  }

  @Override
  public void synchronize(long stream) {
    run(DriverCall.SYNCHRONIZE, stream);
  }

  @Override
  public void copy(long from, long to, long bytes, long stream) {
    run(DriverCall.COPY, to, from, bytes, stream);
  }

  @Override
  public long openEvent() {
    return inContext(() -> driver.ask(DriverCall.OPEN_EVENT, CU_EVENT_DISABLE_TIMING));
  }

  @Override
  public void closeEvent(long event) {
    run(DriverCall.CLOSE_EVENT, event);
  }

  @Override
  public void record(long event, long stream) {
    run(DriverCall.RECORD, event, stream, 0, 0);
  }

  @Override
  public boolean hasPassed(long event) {
    int status = attempt(DriverCall.QUERY, event, 0, 0, 0);
    if (status == CUDA_ERROR_NOT_READY) {
      return false;
    }
    driver.check(status, DriverCall.QUERY);
    return true;
  }

  @Override
  public Backend backend(Variables variables) throws IOException {
    if (!variables.parse("TUTTI_NCCL", "on", Variables::onOrOff)) {
      throw new IOException("TUTTI_NCCL is off.");
    }
    return new NcclGroup(new Nccl(variables), this);
  }
}
