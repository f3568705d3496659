# Sourced by bin/tutti and .ci/run.

# Succeeds if $1 is a JDK 25 or newer. Reading its release file is far cheaper than starting it.
is_recent_jdk() {
  [[ -x $1/bin/javac && -r $1/release ]] || return 1
  local line
  while read -r line || [[ $line ]]; do
    if [[ $line =~ ^JAVA_VERSION=\"?([0-9]+) ]]; then
      ((BASH_REMATCH[1] >= 25))
      return
    fi
  done <"$1/release"
  return 1
}

# Prints the home of the first JDK 25 or newer, the user's own choices first.
find_jdk() {
  local home directory path
  is_recent_jdk "${JAVA_HOME:-}" && printf '%s\n' "$JAVA_HOME" && return

  IFS=: read -ra path <<<"$PATH"
  for directory in "${path[@]}"; do
    [[ -x $directory/java ]] || continue
    home=$(readlink -f "$directory/java")
    is_recent_jdk "${home%/bin/java}" && printf '%s\n' "${home%/bin/java}" && return
  done

  for home in /usr/lib/jvm/* /usr/lib64/jvm/* /usr/java/* /opt/java/* /opt/*jdk* \
    "${SDKMAN_DIR:-${HOME:-}/.sdkman}"/candidates/java/* "${HOME:-}"/.jdks/* \
    {"${HOME:-}",}/Library/Java/JavaVirtualMachines/*/Contents/Home \
    {/opt/homebrew,/usr/local}/opt/openjdk*/libexec/openjdk.jdk/Contents/Home; do
    is_recent_jdk "$home" && printf '%s\n' "$home" && return
  done

  echo "tutti: found no JDK 25 or newer; install one, or point JAVA_HOME at it" >&2
  return 1
}
