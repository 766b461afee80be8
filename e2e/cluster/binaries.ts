import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { findOnPath } from "../../scripts/browser.js";

const CACHE = path.join(os.homedir(), ".cache", "warren");
const KUBERNETES = ["kubernetes-server=1.34.3", "kubernetes-client=1.34.3", "etcd=3.4.16"];

export { findOnPath };

/** The bin folder of conda-forge packages, installed on first use. Null when there is nothing to install them with. */
export function condaBin(name: string, packages: string[]): string | null {
  const link = path.join(CACHE, `${name}-${createHash("sha256").update(packages.join()).digest("hex").slice(0, 8)}`);
  const bin = path.join(link, "bin");
  if (fs.existsSync(bin)) return bin;
  const conda = findOnPath("micromamba", "mamba", "conda");
  if (!conda) return null;

  // A conda environment cannot be renamed. So each try installs into a folder of its own, and makes the link only when
  // it is complete. An install that was interrupted, or that another run is still making, is then never used.
  fs.mkdirSync(CACHE, { recursive: true });
  const attempt = fs.mkdtempSync(`${link}.`);
  const prefix = path.join(attempt, "env");
  try {
    execFileSync(conda, ["create", "-q", "-y", "-p", prefix, "--override-channels", "-c", "conda-forge", ...packages]);
    fs.symlinkSync(prefix, link);
  } catch (cause) {
    fs.rmSync(attempt, { recursive: true });
    if (!fs.existsSync(bin)) throw new Error(`${conda} could not install ${packages.join(" ")}`, { cause });
  }
  return bin;
}

function locateKubernetes() {
  if (process.env.WARREN_TEST_CLUSTER === "embedded") return null;
  const bin = process.env.KUBEBUILDER_ASSETS || condaBin("kubernetes", KUBERNETES);
  if (!bin && process.env.CI) {
    throw new Error("CI needs a real Kubernetes API: set KUBEBUILDER_ASSETS, or install micromamba, mamba or conda.");
  }
  const missing = ["etcd", "kube-apiserver"].find((name) => bin && !fs.existsSync(path.join(bin, name)));
  if (missing) throw new Error(`${bin} has no ${missing}.`);
  return bin;
}

/** The folder that holds etcd and kube-apiserver, or null for the embedded API. */
export function kubernetesBin() {
  const bin = locateKubernetes();
  // Workers inherit the environment, so a run says this once.
  if (!process.env.WARREN_TEST_ANNOUNCED) {
    process.env.WARREN_TEST_ANNOUNCED = "1";
    console.error(
      bin
        ? `Testing against a real Kubernetes API (${bin}) with ${process.env.WARREN_TEST_CRDS || "the minimal CRDs"}.`
        : "Testing against the embedded API. A real one needs KUBEBUILDER_ASSETS, micromamba, mamba or conda, and WARREN_TEST_CLUSTER unset.",
    );
  }
  return bin;
}
