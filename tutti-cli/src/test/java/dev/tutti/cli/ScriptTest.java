package dev.tutti.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tutti.cli.Shell.Result;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/**
 * {@code bin/tutti} in a toy checkout, with a Maven and JDKs that only say how they were called.
 */
@EnabledOnOs(OS.LINUX)
class ScriptTest {
  private static final String SET_UP =
      """
      mkdir -p 'check out' tools {old,new}/bin
      cp -r "$(dirname "$(command -v tutti)")" 'check out/bin'
      source 'check out/bin/build.bash'
      for module in "${modules[@]}"; do
        mkdir -p "check out/$module"/src/{main,test}
        touch 'check out'/{pom.xml,"$module"/{pom.xml,src/main/{A,B}.java}}
      done
      ln -s '../check out/bin/tutti' tools/tutti
      echo 'JAVA_VERSION="17.0.2"' >old/release
      echo 'JAVA_VERSION="26"' >new/release
      printf '#!/bin/sh\\necho "$0 $*"; case $1 in *Output*) exit 1; esac; cat\\n' |
        tee {old,new}/bin/java{,c} >/dev/null
      cat >tools/mvn <<'END'
      #!/bin/bash
      echo built | tee -a builds.log
      cat >/dev/null
      [[ -e broken ]] && exit 1
      cd "$(dirname "$4")"
      for module in tutti-*; do mkdir -p $module/target/lib; touch $module/target/$module-1.jar; done
      END
      chmod +x tools/mvn */bin/java*
      """;

  @TempDir Path directory;

  @BeforeEach
  void createCheckout() throws Exception {
    assertThat(new Shell(directory).run(SET_UP).err()).isEmpty();
  }

  @Test
  void buildsOnStderrAndLeavesStdinAlone() throws Exception {
    Result result = run("echo input | tutti classpath");

    assertThat(result.err()).contains("built");
    assertThat(result.out()).doesNotContain("built").endsWith("classpath\ninput\n");
  }

  @Test
  void buildsOnceForManyCallers() throws Exception {
    Result result = run("for i in 1 2 3 4 5 6; do tutti classpath & done; wait");

    assertThat(result.lines()).hasSize(6).containsOnly(result.lines().getFirst());
    assertThat(builds()).isEqualTo(1);
  }

  @Test
  void rebuildsOnlyAfterAChangeAndKeepsOldJars() throws Exception {
    run("tutti; touch check*/pom.xml check*/tutti-cli/src/test/T.java; tutti");
    assertThat(builds()).isEqualTo(1);
    run("echo edit >check*/tutti-core/src/main/A.java; tutti");
    assertThat(builds()).isEqualTo(2);
    run("rm check*/tutti-core/src/main/A.java; tutti");
    assertThat(builds()).isEqualTo(3);
    run("echo edit >check*/tutti-cli/pom.xml; tutti");
    assertThat(builds()).isEqualTo(4);
    assertThat(run("ls check*/target/launcher/*/tutti-core.jar").lines()).hasSize(4);
  }

  @Test
  void runsNothingAfterAFailedBuild() throws Exception {
    Result result = run("touch broken; tutti classpath");

    assertThat(result.status()).isEqualTo(1);
    assertThat(result.out()).isEmpty();
    assertThat(result.err()).endsWith("tutti: the build failed\n");
    assertThat(run("rm broken; tutti classpath").status()).isZero();
  }

  @Test
  void passesOverAnOldJdk() throws Exception {
    Result result = run("JAVA_HOME=$PWD/old PATH=$PWD/old/bin:$PWD/new/bin:$PATH tutti");

    assertThat(result.out()).startsWith(directory.toRealPath() + "/new/bin/java ");
  }

  private Result run(String script) throws Exception {
    return new Shell(directory).run("PATH=$PWD/tools:$PATH JAVA_HOME=$PWD/new; " + script);
  }

  private int builds() throws Exception {
    return Files.readAllLines(directory.resolve("builds.log")).size();
  }
}
