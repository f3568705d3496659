# Sourced by bin/tutti, which sets $root and $jdk. Makes the caches that the launcher and the ranks
# start from.

# By default a cache also holds machine code, which crashes a host that shares the file but has an
# older CPU.
portable_cache=(-XX:+UnlockDiagnosticVMOptions -XX:-AOTAdapterCaching)

# Records the caches for the jars in $1, by way of the directory $2. The launcher's, $3, comes
# last. If the JVM cannot make one, its lack only costs time.
record_start_up() {
  local jars=$1 stage=$2 cache=$3
  local cli=(-cp "$jars/*" dev.tutti.cli.TuttiCommand)
  record_ranks "$stage" "${cli[@]}" >/dev/null 2>&1 && mv -n "$stage/ranks" "$cache.ranks" || true
  without_java_options "$jdk/bin/java" -XX:AOTCacheOutput="$stage/launcher" "${portable_cache[@]}" \
    "${cli[@]}" run -n 2 --version >/dev/null 2>&1 || : >"$stage/launcher"
  mv "$stage/launcher" "$cache"
}

# Writes $1/ranks from a trial job. It is a plain archive of classes, since the Vector API's module
# rules out an ahead-of-time cache. The trial must not heed the job that this may be a rank of.
record_ranks() {
  local stage=$1 java=(env -i PATH="$PATH" TUTTI_TIMEOUT=20s "$jdk/bin/java")
  "${java[@]}" "${@:2}" run -n 2 -cp "$stage" -XX:DumpLoadedClassList="$stage/classes.%p" \
    "$root/examples/Hello.java" || return
  # Each list numbers its classes differently, and only the program's own need their numbers.
  awk '!/ source: / { sub(/ id: [0-9]+$/, ""); if (!seen[$0]++) print }' "$stage"/classes.* \
    >"$stage/classes"
  "${java[@]}" -Xshare:dump -XX:SharedClassListFile="$stage/classes" \
    -XX:SharedArchiveFile="$stage/ranks" --add-modules jdk.incubator.vector \
    --enable-native-access=ALL-UNNAMED -cp "$("${java[@]}" "${@:2}" classpath)"
}

# Prints the path of this user's cache for the jars in $1. A cache fits only one JDK and one copy of
# the jars, so an archive cannot bring it along, and its own folder may be read-only.
own_cache() {
  local jars=$1 key cache
  key=$(LC_ALL=C TZ=UTC0 ls -lnL "$jdk/release" "$jars"/*.jar | cksum)
  cache=${XDG_CACHE_HOME:-${HOME:-/dev/null}/.cache}/tutti/${key% *}.aot
  # Where it cannot be written, the JVM starts without it.
  [[ -e $cache ]] || record_once "$jars" "$cache" >/dev/null 2>&1
  printf '%s\n' "$cache"
}

record_once() (
  jars=$1 cache=$2 caches=${2%/*}
  mkdir -p "$caches" && lock "$caches" -n || exit 0
  [[ ! -e $cache ]] && stage=$(mktemp -d "$caches/stage.XXXXXX") || exit 0
  trap 'rm -rf "$stage"' EXIT
  # Caches are large. A launcher's that is still in use is recorded again. A job maps its archive for
  # as long as it runs, and over NFS cannot do without.
  find "$caches" -maxdepth 1 \( -name '*.aot' -mtime +30 -o -name '*.ranks' -mtime +365 \) -delete
  record_start_up "$jars" "$stage" "$cache" 9>&- || true
)

# Holds a lock on the directory $1, as descriptor 9, until this shell ends. With -n as $2 it fails
# rather than wait. Without flock each caller works for itself, which is wasteful but safe.
lock() {
  exec 9>"$1/.lock" || return
  command -v flock >/dev/null || return 0
  flock -E 99 "${@:2}" 9 || (($? != 99))
}

# Runs $@ without the variables that hold JVM options meant for the user's program.
without_java_options() (
  unset JAVA_TOOL_OPTIONS JDK_JAVA_OPTIONS _JAVA_OPTIONS
  exec "$@"
)
