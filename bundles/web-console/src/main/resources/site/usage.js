// What each running VM has used while this page was open.
const KEPT_MS = 5 * 60_000;
// Processor time is counted in ticks, so a shorter span would give a wild figure.
const SHORTEST_SPAN_MS = 500;

let histories = new Map();

function extend(samples, { cpu_ms, memory_bytes }, timeMs) {
  const last = samples.at(-1);
  if (last && timeMs - last.timeMs < SHORTEST_SPAN_MS) return samples;
  const percent = last ? (100 * Math.max(0, cpu_ms - last.cpuMs)) / (timeMs - last.timeMs) : null;
  return [...samples.filter((one) => one.timeMs > timeMs - KEPT_MS), { timeMs, cpuMs: cpu_ms, percent, bytes: memory_bytes }];
}

export function recordUsage({ vms, measuredMs }) {
  const measured = vms.filter((vm) => vm.usage?.memory_bytes);
  histories = new Map(measured.map((vm) => [vm.id, extend(usageHistory(vm.id), vm.usage, measuredMs)]));
}

export const usageHistory = (id) => histories.get(id) ?? [];

export const latestUsage = (id) => usageHistory(id).at(-1);
