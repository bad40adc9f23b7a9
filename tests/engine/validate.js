// node validate.js FILE.glb ... prints each file's errors and warnings, as JSON.
const { readFileSync } = require("node:fs");
const { validateBytes } = require("gltf-validator");

const WARNING = 1;

async function faults(path) {
  const report = await validateBytes(new Uint8Array(readFileSync(path)), { maxIssues: 0, writeTimestamp: false });
  return report.issues.messages.filter((message) => message.severity <= WARNING);
}

Promise.all(process.argv.slice(2).map(faults)).then((found) => console.log(JSON.stringify(found.flat())));
