# Sourced by the other scripts: moves to the repository's root and installs what is missing.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# need_packages NAME...: Debian packages.
need_packages() {
  local missing=() name sudo=()
  for name in "$@"; do
    [ "$(dpkg-query -W -f='${db:Status-Status}' "$name" 2>/dev/null)" = installed ] || missing+=("$name")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  echo "installing ${missing[*]}"
  [ "$(id -u)" = 0 ] || sudo=(sudo)
  "${sudo[@]}" apt-get update -qq
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# need_wheels FILE [PIP OPTION]...: the pinned wheels that FILE lists, into .toolchain.
need_wheels() {
  local list=$1 stamp
  shift
  stamp=.toolchain/installed-${list//\//-}
  ! cmp -s "$list" "$stamp" || return 0
  echo "installing the wheels in $list"
  [ -x .toolchain/bin/pip ] || /usr/bin/python3 -m venv .toolchain
  .toolchain/bin/pip install --quiet "$@" -r "$list"
  cp "$list" "$stamp"
}

# sources PATTERN...: the repository's matching files, committed or not, separated by NULs.
sources() {
  git ls-files -z --cached --others --exclude-standard -- "$@"
}
