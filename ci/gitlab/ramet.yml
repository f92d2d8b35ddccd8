# A job that extends .ramet has Ramet on its path, with the best engine that the runner allows. docs/ci.md has an example.
#
#   RAMET_ARCHIVE, RAMET_SHA256   the URL of Ramet's archive, and its digest; not needed if the job's image has Ramet
#   RAMET_SNAPSHOT                the tag of a snapshot, of a VM or a group, to provide
#   RAMET_PREPARE                 a bash script that makes it, if the cache has none that works on this runner
#   RAMET_KEY_FILES               the files and folders that it depends on

.ramet:
  variables:
    RAMET_CACHE: $CI_PROJECT_DIR/.ramet/cache
  cache:
    key: ramet-$CI_JOB_NAME_SLUG
    paths:
      - .ramet/cache/hypervisors
      - .ramet/snapshots
  before_script:
    - |
      if [ -n "${RAMET_ARCHIVE:-}" ]; then
        installation=$(mktemp -d)
        curl --fail --silent --show-error --location --retry 3 --output "$installation/archive" --url "$RAMET_ARCHIVE"
        echo "${RAMET_SHA256:?RAMET_ARCHIVE needs it}  $installation/archive" | sha256sum --check --quiet
        tar --extract --file "$installation/archive" --directory "$installation" --strip-components 1
        export PATH="$installation/bin:$PATH"
      else
        installation=$(dirname "$(readlink -f "$(command -v ramet)")")/..
      fi
      engine=$("$installation/libexec/ci-setup")
    - |
      if [ -n "${RAMET_SNAPSHOT:-}" ]; then
        # shellcheck disable=SC2086 # it is a list
        inputs=$(find /dev/null ${RAMET_KEY_FILES:-} -type f -exec sha256sum {} +)
        key=$(printf '%s\n' "$(printf '%s\n' "$inputs" | LC_ALL=C sort)" "$RAMET_PREPARE" "$(cat "$installation/lib/build")" | sha256sum | cut -c 1-16)
        mkdir -p .ramet/snapshots
        # GitLab's cache only grows, so what other inputs made is dropped. Each kind of runner keeps its own.
        find .ramet/snapshots -mindepth 1 -maxdepth 1 ! -name "$key" -exec rm -rf {} +
        "$installation/libexec/ci-snapshot" "$RAMET_SNAPSHOT" ".ramet/snapshots/$key/$engine" "$RAMET_PREPARE"
      fi
