# shellcheck shell=bash
# Sourced by the other scripts. Moves to the repository's root and settles which nvcc and which GPU
# architecture they build with, in KERNSMITH_NVCC and KERNSMITH_ARCHS. A value already set is kept.

cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit

# Puts Python wheels into a folder that git ignores, unless the same ones are already there.
install_wheels() {
    local folder=$1
    shift
    [[ $(cat "$folder/.installed" 2>/dev/null) == "$*" ]] && return
    echo "Installing $* into $folder/" >&2
    python3 -m pip install --quiet --disable-pip-version-check --upgrade --target "$folder" "$@" ||
        return
    echo "$*" >"$folder/.installed"
}

# Whether an nvcc is of release 12.1 or later, as kernsmith-build requires.
is_recent() {
    [[ $("$1" --version 2>/dev/null) =~ release\ ([0-9]+)\.([0-9]+) ]] &&
        ((BASH_REMATCH[1] * 100 + BASH_REMATCH[2] >= 1201))
}

installed_nvcc() {
    local candidate
    for candidate in "${CUDA_HOME:+$CUDA_HOME/bin/nvcc}" "${CUDA_PATH:+$CUDA_PATH/bin/nvcc}" \
        "$(command -v nvcc)" /usr/local/cuda/bin/nvcc /opt/cuda/bin/nvcc; do
        [[ -x $candidate ]] && is_recent "$candidate" && echo "$candidate" && return
    done
    return 1
}

# The architectures of this machine's GPUs, as "86,90"; nothing where there is none.
local_archs() {
    nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null |
        sed -n 's/^\([0-9]*\)\.\([0-9]\)$/\1\2/p' | sort -u | paste -sd, || true
}

if [[ -z ${KERNSMITH_NVCC:-} ]] && ! KERNSMITH_NVCC=$(installed_nvcc); then
    KERNSMITH_NVCC=$PWD/.toolkit/nvidia/cu13/bin/nvcc
    if [[ ! -x $KERNSMITH_NVCC ]]; then
        echo "No nvcc 12.1 or later is installed, so NVIDIA's wheels supply one." \
            "To undo: rm -r .toolkit" >&2
        install_wheels .toolkit 'cuda-toolkit[nvcc,cccl,cudart,nvvm,crt]==13.0.*' || exit
    fi
fi

: "${KERNSMITH_ARCHS:=$(local_archs)}"
: "${KERNSMITH_ARCHS:=90}"
export KERNSMITH_NVCC KERNSMITH_ARCHS
echo "nvcc: $KERNSMITH_NVCC; GPU architectures: $KERNSMITH_ARCHS" >&2
