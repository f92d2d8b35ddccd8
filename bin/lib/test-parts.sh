# shellcheck shell=bash
# The named parts of "bin/test --full", and the results that they leave.

# In the order in which they run.
PARTS=(checks vms clients simulation packages bench cluster chaos soak fuzz lab hypervisors gpus arm)

declare -A PART_ABOUT=(
  [checks]="every linter, the build and the unit tests"
  [vms]="every integration test that no other part has"
  [clients]="Docker's, E2B's and Ramet's own clients, Compose projects, and the manual's guides"
  [simulation]="seeded and exact simulations"
  [packages]="the packages, guest profiles, CI templates, and the upgrade from 0.1.0"
  [bench]="that every benchmark runs"
  [cluster]="Kubernetes, on two nodes"
  [chaos]="thousands of operations, while processes are killed"
  [soak]="20,000 clones"
  [fuzz]="every parser for 20 seconds, guided by coverage"
  [lab]="QEMU under KVM, systemd, AppArmor and power cuts, in the lab host"
  [hypervisors]="Firecracker and Cloud Hypervisor, in the lab host"
  [gpus]="passthrough of stand-ins for GPUs, in the lab host"
  [arm]="the package for arm64, in the lab host"
)

# The integration tests of each, as Surefire's patterns.
declare -A PART_CLASSES=(
  [clients]="Docker*Test,E2bTest,McpTest,PythonTest,JavaClientTest,Console*Test,ApiTest,TokenTest,PodmanParityTest,ComposeSpecificationTest,GuidesTest,BuildTest"
  [simulation]="Simulat*Test,Exact*Test,ExamplesTest"
  [packages]="PackageTest,*ProfileTest,CiTest,InstallScriptTest,ReleaseTest,UpgradeTest,ThirdPartyTest"
  [bench]="BenchTest"
  [cluster]="Cluster*Test,ChartTest"
  [chaos]="ChaosTest"
  [soak]="SoakTest"
  [lab]="KvmTest,LabTest"
  [hypervisors]="LabHypervisorsTest"
  [gpus]="LabGpuTest"
  [arm]="LabArm64Test"
)

# Not below target, which the first part deletes.
RESULTS=.test-results

list_parts() {
  local part
  for part in "${PARTS[@]}"; do printf '%-12s%s\n' "$part" "${PART_ABOUT[$part]}"; done
}

classes_of() {
  local package='dev/ramet/itests/**/' others
  others=$(printf ',%s' "${PART_CLASSES[@]}")
  case $1 in
    checks) echo "*Test,!$package*" ;;
    vms) echo "$package*Test${others//,/,!}" ;;
    *) echo "$package${PART_CLASSES[$1]//,/,$package}" ;;
  esac
}

# A result holds only for the files that it was had with.
digest_of_project() {
  project_files | sort -z | xargs -0 sha256sum -- 2>/dev/null | sha256sum | cut -c 1-16
}

run_part() {
  if [[ $1 == fuzz ]]; then
    mvn -B -T 2 -DskipTests package -pl itests/fuzz -am && itests/fuzz/run
    return
  fi
  local options=(-Dramet.full=true -Dsurefire.failIfNoSpecifiedTests=false -Dtest="$(classes_of "$1")")
  if [[ $1 == checks ]]; then run_checks "${options[@]}"; else mvn -B -T 2 verify "${options[@]}"; fi
}

# run_parts RESUME PART...: a part that fails does not stop the others.
run_parts() {
  local resume=$1 part digest status
  digest=$(digest_of_project) || true
  mkdir -p "$RESULTS"
  for part in "${@:2}"; do
    if $resume && test_results passed "$RESULTS" "$digest" "$part"; then
      say "$part has passed on these files already"
      continue
    fi
    say "running the part $part: ${PART_ABOUT[$part]}"
    test_results begin "$RESULTS" "$digest" "$part"
    run_part "$part" && status=0 || status=$?
    test_results end "$RESULTS" "$digest" "$part" "$status"
  done
  test_results table "$RESULTS" "$digest" "${PARTS[@]}"
  for part in "${@:2}"; do test_results passed "$RESULTS" "$digest" "$part" || die "not all parts passed"; done
}

test_results() {
  /usr/bin/python3 bin/lib/test_results.py "$@"
}
