# shellcheck shell=bash
# What conda-env, python-env and with-tools share.

# shellcheck source=pipelines/setup/versions.sh
source "$(dirname "${BASH_SOURCE[0]}")/versions.sh"

cache=$(realpath -m -- "${HIVELESS_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/hiveless}")

get_conda_platform() {
  case $(uname -m) in
    x86_64) echo linux-64 ;;
    *) echo "linux-$(uname -m)" ;;
  esac
}

# provide_environment KIND CREATE NAME PACKAGE...
# Prints the environment's directory, first calling `CREATE DIRECTORY PACKAGE...` unless it is complete.
#
# An environment contains its own path, so it cannot be created elsewhere and renamed. A marker file, written last,
# identifies a complete one instead. The directory's name depends on the packages, so a changed list never modifies
# an environment that is in use.
provide_environment() {
  local kind=$1 create=$2
  shift 2
  if (($# < 2)) || [[ ! $1 =~ ^[[:alnum:]][[:alnum:]._-]*$ ]]; then
    echo "usage: ${0##*/} NAME PACKAGE..." >&2
    exit 2
  fi
  local name=$1 digest directory
  shift
  digest=$(printf '%s\n' "$@" | LC_ALL=C sort | sha256sum)
  directory=$cache/$kind/$name-${digest:0:8}

  mkdir -p "$cache/$kind"
  [[ -e $directory/.finished ]] || (
    flock 9
    [[ ! -e $directory/.finished ]] || exit 0
    echo "Installing $* in $directory"
    rm -rf "$directory"
    "$create" "$directory" "$@"
    touch "$directory/.finished"
  ) >&2 9>"$cache/$kind/.lock"
  echo "$directory"
}
