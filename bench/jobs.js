// Reduces each case with several numbers of jobs, in turns. It needs no judge, and keeps the results for one.
import { availableParallelism } from "node:os";
import { basename, join, resolve } from "node:path";
import { program } from "commander";
import { measureReduce, median, printHeading, printRow } from "./measure.js";

const numbers = (text) => text.split(",").map(Number);

program
  .argument("<output>", "a new folder for the results")
  .argument("<cases...>", "folders of cases")
  .option("--jobs <list>", "the numbers of jobs, such as 1,4,16", numbers, [1, availableParallelism()])
  .option("--repeat <n>", "runs of each, for the medians", Number, 3)
  .parse();

const { jobs, repeat } = program.opts();
const [output, ...cases] = program.args;

printHeading(["Case", "Jobs", "Driver runs", "Tokens left", "Peak MB", "Seconds", "Ratio"]);
for (const folder of cases) {
  const name = basename(resolve(folder));
  const runs = jobs.map(() => []);
  for (let round = 1; round <= repeat; round++)
    for (const [index, count] of jobs.entries())
      runs[index].push(await measureReduce(folder, join(output, `${name}-${count}-${round}`), count));
  if (runs.flat().includes(undefined)) continue;
  const medianOf = (index, figure) => median(runs[index].map((run) => run[figure]));
  for (const [index, count] of jobs.entries()) {
    const counts = ["driverRuns", "tokensAfter", "megabytes"].map((figure) => Math.round(medianOf(index, figure)));
    const seconds = medianOf(index, "seconds");
    printRow([name, count, ...counts, seconds.toFixed(1), `${(medianOf(0, "seconds") / seconds).toFixed(1)}×`]);
  }
}
