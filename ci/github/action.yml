name: Set up Ramet
description: Installs Ramet with the best engine that the runner allows, and keeps a warm snapshot between jobs.

inputs:
  archive:
    description: The URL or path of Ramet's archive. By default Ramet is built from the action's own checkout, which takes minutes.
    default: ""
  sha256:
    description: The archive's SHA-256. A URL needs one.
    default: ""
  snapshot:
    description: The tag of a snapshot, of a VM or a group, to provide.
    default: ""
  prepare:
    description: A bash script that makes that snapshot. It runs only if the cache has none that works on this runner.
    default: ""
  key:
    description: What the snapshot depends on, such as a hash of the migrations. The script is part of the key already.
    default: ""

outputs:
  snapshot:
    description: Either restored or prepared.
    value: ${{ steps.snapshot.outputs.outcome }}

runs:
  using: composite
  steps:
    - id: install
      shell: bash
      env:
        ARCHIVE: ${{ inputs.archive }}
        SHA256: ${{ inputs.sha256 }}
        INPUTS: ${{ inputs.snapshot }} ${{ inputs.key }} ${{ inputs.prepare }}
      run: |
        installation=$RUNNER_TEMP/ramet
        if [[ -z $ARCHIVE ]]; then
          "$GITHUB_ACTION_PATH/../../bin/ramet" version
          installation=$GITHUB_ACTION_PATH/../../distribution/target/ramet
        else
          if [[ $ARCHIVE == *://* ]]; then
            curl --fail --silent --show-error --location --retry 3 --output "$installation.tar.gz" --url "$ARCHIVE"
            ARCHIVE=$installation.tar.gz SHA256=${SHA256:?a URL needs the input sha256}
          fi
          [[ -z $SHA256 ]] || echo "$SHA256  $ARCHIVE" | sha256sum --check --quiet
          mkdir -p "$installation"
          tar --extract --file "$ARCHIVE" --directory "$installation" --strip-components 1
        fi
        echo "$installation/bin" >>"$GITHUB_PATH"
        {
          echo "libexec=$installation/libexec"
          echo "build=$(<"$installation/lib/build")"
          echo "inputs=$(sha256sum <<<"$INPUTS" | cut -c 1-16)"
        } >>"$GITHUB_OUTPUT"

    - uses: actions/cache@v4
      with:
        path: ~/.cache/ramet/hypervisors
        key: ramet-hypervisors-${{ runner.arch }}-${{ steps.install.outputs.build }}

    - id: setup
      shell: bash
      env:
        LIBEXEC: ${{ steps.install.outputs.libexec }}
      run: |
        engine=$("$LIBEXEC/ci-setup")
        echo "engine=$engine" >>"$GITHUB_OUTPUT"

    - if: inputs.snapshot != ''
      uses: actions/cache@v4
      with:
        path: ${{ runner.temp }}/ramet-snapshots/${{ inputs.snapshot }}
        key: ramet-snapshot-${{ steps.setup.outputs.engine }}-${{ steps.install.outputs.build }}-${{ steps.install.outputs.inputs }}

    - id: snapshot
      if: inputs.snapshot != ''
      shell: bash
      env:
        LIBEXEC: ${{ steps.install.outputs.libexec }}
        TAG: ${{ inputs.snapshot }}
        PREPARE: ${{ inputs.prepare }}
      run: |
        outcome=$("$LIBEXEC/ci-snapshot" "$TAG" "$RUNNER_TEMP/ramet-snapshots/$TAG" "$PREPARE")
        echo "outcome=$outcome" >>"$GITHUB_OUTPUT"
