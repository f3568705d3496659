package dev.tutti;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.Arrays;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ArchitectureTest {
  private static final JavaClasses CORE =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .importPackages("dev.tutti");

  /** Each package, and those that it may use beside the public API and the JDK. */
  @ParameterizedTest
  @CsvSource({
    "config, ''",
    "os.., ''",
    "schedule, ''",
    "algorithm, schedule",
    "tuning, schedule algorithm config",
    "kernel, os",
    "composite, kernel device",
    "training, composite kernel device os",
    "memory, os",
    "net, config os",
    "ffi, ''",
    "fabric, config",
    "transport.fabric, transport fabric os",
    "transport, os",
    "transport.shm, transport os",
    "transport.remote, transport net os",
    "control, schedule os",
    "trace, config os",
    "bootstrap.., config os.. ffi net store",
    "device, config",
    "engine, schedule device kernel memory transport control trace os"
  })
  void packagesUseOnlyThoseBelowThem(String name, String below) {
    Stream<String> own =
        Arrays.stream((name + " " + below).strip().split(" ", -1)).map(each -> "dev.tutti." + each);
    Stream<String> common =
        Stream.of(
            "dev.tutti", "java..", "javax..", "jdk..", "com.sun.management", "org.jspecify..", "");
    classes()
        .that()
        .resideInAPackage("dev.tutti." + name)
        .should()
        .onlyDependOnClassesThat()
        .resideInAnyPackage(Stream.concat(own, common).toArray(String[]::new))
        .check(CORE);
  }
}
