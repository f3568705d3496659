package dev.tutti.manual;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.source.util.JavacTask;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import javax.tools.Diagnostic;
import javax.tools.DiagnosticCollector;
import javax.tools.JavaFileObject;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;

/** Compiles the manual's samples that belong to a module. Its subclass is {@code SamplesTest}. */
public abstract class SampleSuite {
  /** Returns this module's samples in one language. */
  protected static List<Sample> samples(String language) {
    String module = Path.of("").toAbsolutePath().getFileName().toString();
    return Sample.in(Page.all()).stream()
        .filter(sample -> sample.module().equals(module) && sample.language().equals(language))
        .toList();
  }

  /** Compiles Java samples on this test's class path, and returns the errors with their places. */
  protected static List<String> errorsIn(List<Sample> samples) throws IOException {
    List<SampleSource> sources =
        IntStream.range(0, samples.size())
            .mapToObj(number -> new SampleSource(samples.get(number), number))
            .toList();
    var diagnostics = new DiagnosticCollector<JavaFileObject>();
    var task =
        ToolProvider.getSystemJavaCompiler()
            .getTask(null, null, diagnostics, List.of("-proc:none"), null, sources);
    ((JavacTask) task).analyze();
    return diagnostics.getDiagnostics().stream()
        .filter(each -> each.getKind() == Diagnostic.Kind.ERROR)
        .map(SampleSuite::describe)
        .toList();
  }

  private static String describe(Diagnostic<? extends JavaFileObject> error) {
    String place =
        error.getSource() instanceof SampleSource source
            ? source.page().place(error.getLineNumber())
            : "javac";
    return place + ": " + error.getMessage(Locale.ROOT);
  }

  @Test
  void theJavaSamplesCompile() throws IOException {
    List<Sample> samples = samples("java");
    assertThat(samples).isNotEmpty();
    assertThat(errorsIn(samples)).as("CONTRIBUTING.md says how to mark samples up").isEmpty();
  }
}
