// Runs bundle.py with whichever name Python has on this system.

import { spawnSync } from "node:child_process";

const usual = process.platform === "win32" ? ["py", "python"] : ["python3", "python"];
for (const python of process.env.PYTHON ? [process.env.PYTHON] : usual) {
  const { error, status } = spawnSync(python, ["bundle.py"], { stdio: "inherit" });
  if (!error) process.exit(status ?? 1);
}
console.error("Packaging needs Python 3.11 or later, with pip. Name it in the variable PYTHON.");
process.exit(1);
