package dev.tutti.simulation;

import static java.lang.constant.ConstantDescs.CD_Object;
import static java.lang.constant.ConstantDescs.CD_void;
import static java.lang.constant.ConstantDescs.CLASS_INIT_NAME;
import static java.lang.constant.ConstantDescs.MTD_void;

import java.io.IOException;
import java.io.InputStream;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassHierarchyResolver;
import java.lang.classfile.ClassModel;
import java.lang.classfile.ClassTransform;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.CodeElement;
import java.lang.classfile.CodeTransform;
import java.lang.classfile.MethodModel;
import java.lang.classfile.MethodTransform;
import java.lang.classfile.Opcode;
import java.lang.classfile.instruction.FieldInstruction;
import java.lang.classfile.instruction.InvokeInstruction;
import java.lang.classfile.instruction.MonitorInstruction;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.reflect.AccessFlag;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;

/**
 * Loads the product's classes again, with their clock, threads and system calls replaced by {@link
 * Hooks}, and with a chance to switch threads before each access to shared memory. So the product
 * needs no seams.
 */
final class SimulatorLoader extends ClassLoader {
  /** What neither waits nor shares memory is loaded once, and stays compiled between loaders. */
  private static final Pattern COMMON =
      Pattern.compile(
          "dev\\.tutti\\.([A-Z].*|(algorithm|config|kernel|net|os|schedule)\\..*|simulation\\.Report)");

  private static final Pattern SHARED_ACCESS =
      Pattern.compile("java/lang/invoke/VarHandle|java/util/concurrent/(atomic/.*|Concurrent.*)");
  private static final ClassDesc HOOKS = ClassDesc.of(Hooks.class.getName());
  private static final MethodTypeDesc TAKES_OBJECT = MethodTypeDesc.of(CD_void, CD_Object);

  private final UnaryOperator<ClassModel> edit;

  /** Makes one that first passes each of the product's classes through an edit. */
  SimulatorLoader(UnaryOperator<ClassModel> edit) {
    super(SimulatorLoader.class.getClassLoader());
    this.edit = edit;
  }

  @Override
  protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
    if (!name.startsWith("dev.tutti.") || COMMON.matcher(name).matches()) {
      return super.loadClass(name, resolve);
    }
    Class<?> loaded = findLoadedClass(name);
    return loaded != null ? loaded : findClass(name);
  }

  @Override
  protected Class<?> findClass(String name) throws ClassNotFoundException {
    try (InputStream file = getResourceAsStream(name.replace('.', '/') + ".class")) {
      if (file == null) {
        throw new ClassNotFoundException(name);
      }
      byte[] bytes = file.readAllBytes();
      if (!name.startsWith(Hooks.class.getPackageName())) {
        bytes = instrument(edit.apply(ClassFile.of().parse(bytes)));
      }
      return defineClass(name, bytes, 0, bytes.length);
    } catch (IOException e) {
      throw new ClassNotFoundException(name, e);
    }
  }

  /** Transforms a class, which may refer to any other on the class path. */
  static byte[] transform(ClassModel model, ClassTransform transform) {
    ClassLoader path = SimulatorLoader.class.getClassLoader();
    return ClassFile.of(
            ClassFile.ClassHierarchyResolverOption.of(ClassHierarchyResolver.ofClassLoading(path)))
        .transformClass(model, transform);
  }

  private static byte[] instrument(ClassModel model) {
    List<String> volatiles =
        model.fields().stream()
            .filter(field -> field.flags().has(AccessFlag.VOLATILE))
            .map(field -> field.fieldName().stringValue())
            .toList();
    return transform(
        model,
        (builder, element) -> {
          if (element instanceof MethodModel method
              && !method.methodName().equalsString(CLASS_INIT_NAME)) {
            boolean locks =
                method.flags().has(AccessFlag.SYNCHRONIZED)
                    && !method.flags().has(AccessFlag.STATIC);
            builder.transformMethod(
                method, MethodTransform.transformingCode(new Hooking(volatiles, locks)));
          } else {
            builder.with(element);
          }
        });
  }

  private record Hooking(List<String> volatiles, boolean locks) implements CodeTransform {
    @Override
    public void atStart(CodeBuilder code) {
      if (locks) {
        code.aload(0).invokestatic(HOOKS, "lock", TAKES_OBJECT);
      }
    }

    @Override
    public void accept(CodeBuilder code, CodeElement element) {
      switch (element) {
        case InvokeInstruction call
            when Hooks.REPLACED.contains(call.owner().asInternalName() + "." + call.name()) ->
            code.invokestatic(HOOKS, call.name().stringValue(), withReceiver(call));
        case InvokeInstruction call
            when SHARED_ACCESS.matcher(call.owner().asInternalName()).matches() ->
            code.invokestatic(HOOKS, "interleave", MTD_void).with(call);
        case FieldInstruction access when volatiles.contains(access.name().stringValue()) ->
            code.invokestatic(HOOKS, "interleave", MTD_void).with(access);
        case MonitorInstruction monitor when monitor.opcode() == Opcode.MONITORENTER ->
            code.dup().invokestatic(HOOKS, "lock", TAKES_OBJECT).with(monitor);
        default -> code.with(element);
      }
    }
  }

  /** Returns the types of what a call takes from the stack, and of what it leaves there. */
  static MethodTypeDesc withReceiver(InvokeInstruction call) {
    return call.opcode() == Opcode.INVOKESTATIC
        ? call.typeSymbol()
        : call.typeSymbol().insertParameterTypes(0, call.owner().asSymbol());
  }
}
