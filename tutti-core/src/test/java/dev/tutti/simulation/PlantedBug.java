package dev.tutti.simulation;

import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassModel;
import java.lang.classfile.ClassTransform;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.CodeTransform;
import java.lang.classfile.TypeKind;
import java.lang.classfile.instruction.InvokeInstruction;
import java.lang.constant.ClassDesc;
import java.util.function.UnaryOperator;

/** A bug to put in a real class as it is loaded: one method leaves out its calls of another. */
enum PlantedBug implements UnaryOperator<ClassModel> {
  A_MESSAGE_WAKES_NOBODY("SlotChannel", "commit", "ring"),
  A_RETURNED_SLOT_WAKES_NOBODY("SlotChannel", "giveBack", "ring"),
  LENT_SLOTS_ARE_NOT_RETURNED("SlotChannel", "release", "giveBack"),
  A_SHORT_WRITE_PASSES_FOR_WHOLE("FrameStream", "flush", "hasRemaining"),
  A_SHORT_READ_PASSES_FOR_WHOLE("FrameStream", "read", "hasRemaining"),
  A_CALLER_RUNS_BESIDE_A_DRIVER("Turn", "takeToCall", "displaceDriver"),
  EARLY_MESSAGES_ARE_OVERLOOKED("Mailbox", "postReceive", "firstFor"),
  A_LENDER_DOES_NOT_WAIT("Ledger", "settle", "receiveAll", 1),
  STAMPS_ARE_ALL_ALIKE("CallLog", "append", "fold"),
  A_REJECTED_CALL_IS_NOT_LOGGED("CallLog", "appendRejected", "write"),
  A_STALL_COMPARES_NO_LOGS("Watchdog", "inspect", "diverged"),
  A_STALL_MISSES_A_CLOSED_PEER("Watchdog", "inspect", "isGone"),
  CLOSING_COMPARES_NO_LOGS("Watchdog", "leave", "checkLastCalls"),
  A_MINORITY_GOES_ON("Election", "build", "checkMajority");

  private final String type;
  private final String caller;
  private final String callee;

  /** What the calls that are left out seem to return. */
  private final int result;

  @SuppressWarnings("ImmutableEnumChecker") // It only ever becomes true.
  private boolean planted;

  PlantedBug(String type, String caller, String callee) {
    this(type, caller, callee, 0);
  }

  PlantedBug(String type, String caller, String callee, int result) {
    this.type = type;
    this.caller = caller;
    this.callee = callee;
    this.result = result;
  }

  /** Returns whether its call has been found, and so still exists. */
  boolean isPlanted() {
    return planted;
  }

  @Override
  public ClassModel apply(ClassModel model) {
    if (!model.thisClass().asSymbol().displayName().equals(type)) {
      return model;
    }
    CodeTransform leaveOut =
        (code, element) -> {
          if (element instanceof InvokeInstruction call && call.name().equalsString(callee)) {
            leaveOut(code, call);
          } else {
            code.with(element);
          }
        };
    ClassTransform transform =
        ClassTransform.transformingMethodBodies(
            method -> method.methodName().equalsString(caller), leaveOut);
    return ClassFile.of().parse(SimulatorLoader.transform(model, transform));
  }

  private void leaveOut(CodeBuilder code, InvokeInstruction call) {
    planted = true;
    for (ClassDesc operand : SimulatorLoader.withReceiver(call).parameterList().reversed()) {
      if (TypeKind.from(operand).slotSize() == 2) {
        code.pop2();
      } else {
        code.pop();
      }
    }
    switch (TypeKind.from(call.typeSymbol().returnType())) {
      case VOID -> {}
      case REFERENCE -> code.aconst_null();
      case LONG -> code.loadConstant((long) result);
      default -> code.loadConstant(result);
    }
  }
}
