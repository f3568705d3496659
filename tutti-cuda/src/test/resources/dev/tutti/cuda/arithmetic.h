/* NCCL's arithmetic. Every step rounds to the type, and an average scales before it adds. */
#include <math.h>
#include <nccl.h>
#include <stdint.h>
#include <string.h>

static const size_t WIDTHS[] = {
    [ncclInt8] = 1, [ncclUint8] = 1, [ncclInt32] = 4, [ncclUint32] = 4, [ncclInt64] = 8,
    [ncclUint64] = 8, [ncclFloat16] = 2, [ncclFloat32] = 4, [ncclFloat64] = 8, [ncclBfloat16] = 2};

static float from_bfloat16(uint16_t half) {
  union { uint32_t bits; float value; } wide = {(uint32_t) half << 16};
  return wide.value;
}

static uint16_t to_bfloat16(float value) {
  union { float value; uint32_t bits; } wide = {value};
  return isnan(value) ? 0x7fff : (wide.bits + 0x7fff + (wide.bits >> 16 & 1)) >> 16;
}

#define FOLD(T, WIDE, widen, narrow, scale, divisor)                                     \
  for (size_t at = 0; at < count; at++) {                                                \
    T total = 0;                                                                         \
    for (int rank = 0; rank < ranks; rank++) {                                           \
      T next = ((T *) inputs[rank])[at];                                                 \
      if (op == ncclAvg) next = narrow(widen(next) * scale);                             \
      WIDE a = widen(total), b = widen(next);                                            \
      total = rank == 0 ? next                                                           \
          : narrow(op == ncclProd ? a * b : op == ncclMin ? (a < b ? a : b)              \
                   : op == ncclMax ? (a > b ? a : b) : a + b);                           \
    }                                                                                    \
    ((T *) out)[at] = op == ncclAvg ? total / divisor : total;                           \
  }                                                                                      \
  break
#define FOLD_INTEGERS(T) FOLD(T, T, (T), (T), 1, ranks)
#define FOLD_REALS(T, WIDE, widen, narrow) FOLD(T, WIDE, widen, narrow, widen(narrow(1.0 / ranks)), 1)

static void reduce(char **inputs, int ranks, char *out, size_t count, ncclDataType_t type, ncclRedOp_t op) {
  switch (type) {
    case ncclInt8: FOLD_INTEGERS(int8_t);
    case ncclUint8: FOLD_INTEGERS(uint8_t);
    case ncclInt32: FOLD_INTEGERS(int32_t);
    case ncclUint32: FOLD_INTEGERS(uint32_t);
    case ncclInt64: FOLD_INTEGERS(int64_t);
    case ncclUint64: FOLD_INTEGERS(uint64_t);
    case ncclFloat16: FOLD_REALS(_Float16, float, (float), (_Float16));
    case ncclBfloat16: FOLD_REALS(uint16_t, float, from_bfloat16, to_bfloat16);
    case ncclFloat32: FOLD_REALS(float, float, (float), (float));
    default: FOLD_REALS(double, double, (double), (double));
  }
}
