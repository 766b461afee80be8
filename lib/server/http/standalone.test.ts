import { existsSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { ASSETS, CONFIG_VARIABLE, environmentFor, MANIFEST } from "./standalone.js";

const BUILD = "dist/pages";
const ofNext = (file: string) => readFileSync(`node_modules/next/dist/${file}`, "utf8");

test(`Next still takes its settings from ${CONFIG_VARIABLE}, which its own standalone server sets`, () => {
  expect(ofNext("server/config.js")).toContain(`JSON.parse(process.env.${CONFIG_VARIABLE})`);
  expect(ofNext("build/utils.js")).toContain(`process.env.${CONFIG_VARIABLE} = JSON.stringify(nextConfig)`);
});

test(`the build's ${MANIFEST} still holds the settings, and no longer the folder that it was built in`, () => {
  expect(JSON.parse(environmentFor(BUILD)[CONFIG_VARIABLE])).toMatchObject({ output: "standalone", distDir: ".next" });
  expect(readFileSync(`${BUILD}/${MANIFEST}`, "utf8")).not.toContain(process.cwd());
});

test("the build still has its own copy of Next and its assets, and no server without a gate", () => {
  const has = (file: string) => existsSync(`${BUILD}/${file}`);
  expect(["node_modules/next/dist/server/next.js", `${ASSETS}/chunks`, "server.js"].map(has)).toEqual([
    true,
    true,
    false,
  ]);
});
