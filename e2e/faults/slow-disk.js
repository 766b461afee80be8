// Loaded into a test's Warren: no flush of the record ends until the process gets SIGUSR2.
import { once } from "node:events";
import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";

const { fdatasync } = fs;
const released = once(process, "SIGUSR2");
Object.assign(fs, { fdatasync: (file, done) => void released.then(() => fdatasync(file, done)) });
syncBuiltinESMExports();
