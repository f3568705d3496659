# Sourced by bin/tutti, which sets $jdk. Makes the JVM's ahead-of-time cache for the launcher.

# By default a cache also holds machine code, which crashes a host that shares the file but has an
# older CPU.
portable_cache=(-XX:+UnlockDiagnosticVMOptions -XX:-AOTAdapterCaching)

# Writes to $2 the classes of a trial launch from the jars in $1. If the JVM cannot, an empty cache
# only costs time.
record_start_up() {
  without_java_options "$jdk/bin/java" -XX:AOTCacheOutput="$2" "${portable_cache[@]}" -cp "$1/*" \
    dev.tutti.cli.TuttiCommand run -n 2 --version >/dev/null 2>&1 || : >"$2"
}

# Prints the path of this user's cache for the jars in $1. A cache fits only one JDK and one copy of
# the jars, so an archive cannot bring it along, and its own folder may be read-only.
own_cache() {
  local jars=$1 key cache
  key=$(LC_ALL=C TZ=UTC0 ls -lniL "$jdk/release" "$jars"/*.jar | cksum)
  cache=${XDG_CACHE_HOME:-${HOME:-/dev/null}/.cache}/tutti/${key% *}.aot
  # Where it cannot be written, the JVM starts without it.
  [[ -e $cache ]] || record_once "$jars" "$cache" >/dev/null 2>&1
  printf '%s\n' "$cache"
}

record_once() (
  jars=$1 cache=$2 caches=${2%/*}
  mkdir -p "$caches" && lock "$caches" || exit 0
  [[ ! -e $cache ]] && stage=$(mktemp -d "$caches/stage.XXXXXX") || exit 0
  trap 'rm -rf "$stage"' EXIT
  # Caches are large. One that is still in use is recorded again.
  find "$caches" -maxdepth 1 -name '*.aot' -mtime +30 -delete
  record_start_up "$jars" "$stage/launcher.aot" 9>&-
  mv "$stage/launcher.aot" "$cache" || true
)

# Holds a lock on the directory $1, as descriptor 9, until this shell ends. Without flock each
# caller works for itself, which is wasteful but safe.
lock() {
  exec 9>"$1/.lock" || return
  if command -v flock >/dev/null; then flock 9 || true; fi
}

# Runs $@ without the variables that hold JVM options meant for the user's program.
without_java_options() (
  unset JAVA_TOOL_OPTIONS JDK_JAVA_OPTIONS _JAVA_OPTIONS
  exec "$@"
)
