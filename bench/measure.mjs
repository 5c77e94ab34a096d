import { spawn } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";

const BIN = fileURLToPath(new URL("../dist/cli/bin.js", import.meta.url));
const PROBE = fileURLToPath(new URL("probe.cjs", import.meta.url));
/** NODE_EXTRA_CA_CERTS, for one, slows every start of Node, which flatters a ratio to a short job. */
const ENV = Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith("NODE_")));

/** Times work, which gives what it found and may say how much memory it took. */
export async function timed(work) {
  const start = performance.now();
  const outcome = await work();
  return { ...outcome, seconds: (performance.now() - start) / 1000 };
}

/** A whole process. One that knows its peak memory writes it as JSON to descriptor 3. */
export function timedProcess(command, args, cwd) {
  return timed(async () => {
    const child = spawn(command, args, { cwd, env: ENV, stdio: ["ignore", "pipe", "pipe", "pipe"] });
    const texts = ["", "", "", ""];
    for (const descriptor of [1, 2, 3]) child.stdio[descriptor].on("data", (chunk) => (texts[descriptor] += chunk));
    const [exit] = await once(child, "close");
    if (exit !== 0 && exit !== 1)
      throw new Error(`${args.join(" ")} ended with ${exit}\n${texts[2]}${texts[1].slice(0, 2000)}`);
    return { stdout: texts[1], ...JSON.parse(texts[3] || "{}") };
  });
}

export const node = (args, cwd) => timedProcess(process.execPath, ["--require", PROBE, ...args], cwd);
export const tieout = (args, cwd) => node([BIN, ...args], cwd);

/** A command that gives one run. `found` counts the pairs that differ and the orphans. */
export async function timedRun(args, cwd) {
  const sample = await tieout([...args, "--format", "json"], cwd);
  const [result] = JSON.parse(sample.stdout).results;
  return { ...sample, result, found: result.mismatched + result.orphaned };
}

export function median(values) {
  const sorted = values.toSorted((x, y) => x - y);
  return (sorted[Math.floor((sorted.length - 1) / 2)] + sorted[Math.floor(sorted.length / 2)]) / 2;
}

/** Runs the jobs in turn, so that a busy moment hits all alike. Gives each one's samples under its name. */
export async function inTurn(jobs, rounds) {
  const samples = Object.fromEntries(Object.keys(jobs).map((name) => [name, []]));
  for (let round = 0; round < rounds; round++) {
    for (const [name, job] of Object.entries(jobs)) samples[name].push(await job());
  }
  return samples;
}

export const medianOf = (samples, figure = "seconds") => median(samples.map((sample) => sample[figure]));

export function describe(samples) {
  const times = samples.map(({ seconds }) => seconds);
  const spell = (seconds) => seconds.toFixed(seconds < 1 ? 3 : 2);
  const memory = samples[0].peakBytes ? `, ${Math.round(medianOf(samples, "peakBytes") / 1e6)} MB` : "";
  return `${spell(median(times))} s (${spell(Math.min(...times))}–${spell(Math.max(...times))})${memory}`;
}
