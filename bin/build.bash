# Sourced by bin/tutti in a checkout, after start-up.bash. It sets $root, $jdk and $builds.
#
# Maven runs on a private copy of the sources, and its jars go to a directory named after their
# fingerprint, where they never change. So this build, the developer's own and any running job
# cannot disturb one another.

# The command line, and the modules that it puts on a program's class path.
modules=(tutti-core tutti-ofi tutti-ucx tutti-cuda tutti-transfer tutti-cli)

# Lists the files under the current directory that the jars are made of, passing $@ to find.
find_sources() {
  find pom.xml tutti-*/pom.xml "${modules[@]/%//src}" -path '*/src/test' -prune -o -type f "$@"
}

# Prints a checksum of the JDK's version and of the names and contents of the sources in $1.
fingerprint() (
  cd "$1"
  { cksum <"$jdk/release" && find_sources -exec cksum {} +; } | LC_ALL=C sort | cksum | tr ' ' -
)

# The start-up cache comes last, so it also marks a build as complete.
is_complete() {
  [[ -e $1/launcher.aot ]]
}

# Prints the directory of a complete build of the current sources.
build_once() (
  set -e
  mkdir -p "$builds"
  lock "$builds"

  build=$builds/$(fingerprint "$root")
  if ! is_complete "$build"; then
    stage=$(mktemp -d "$builds/stage.XXXXXX")
    trap 'rm -rf "$stage"' EXIT
    (cd "$root" && find_sources -print | tar -cf - -T -) | tar -xf - -C "$stage"
    # Named after the copy, in case a source was edited a moment ago.
    build=$builds/$(fingerprint "$stage")
    {
      [[ -d $build ]] || compile "$stage" "$build"
      retire_other_builds "$build"
      record_start_up "$build" "$stage" "$build/launcher.aot"
    } >&2 9>&-
  fi
  printf '%s\n' "$build"
)

compile() {
  local stage=$1 build=$2
  if ! command -v mvn >/dev/null; then
    echo "tutti: building needs Maven, and there is no mvn on the PATH"
    exit 1
  fi
  echo "tutti: building the library and the command line"
  # Without noreset, Maven leaves colour codes at the start of the job's first line of output.
  if ! JAVA_HOME=$jdk \
    MAVEN_OPTS="-XX:TieredStopAtLevel=1 -Djansi.noreset=true --sun-misc-unsafe-memory-access=allow ${MAVEN_OPTS:-}" \
    mvn -B -q -f "$stage/pom.xml" -pl tutti-cli -am -Dmaven.test.skip=true package; then
    echo "tutti: the build failed"
    exit 1
  fi
  rm -f "$stage"/*/target/*-tests.jar
  for module in "${modules[@]}"; do
    mv "$stage/$module/target/$module"-*.jar "$stage/tutti-cli/target/lib/$module.jar"
  done
  [[ -d $build ]] || mv "$stage/tutti-cli/target/lib" "$build"
}

# The launcher's caches go at once. That dates their directories, whose jars and ranks' archive a job
# may still need and which stay for another week.
retire_other_builds() {
  find "$builds" -maxdepth 2 -name launcher.aot ! -path "*/${1##*/}/*" -delete
  find "$builds" -mindepth 1 -maxdepth 1 -type d -mtime +7 ! -name "${1##*/}" -exec rm -rf {} +
}
