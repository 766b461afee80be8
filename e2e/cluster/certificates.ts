import { execFileSync } from "node:child_process";
import { randomInt } from "node:crypto";
import fs from "node:fs";
import path from "node:path";

/**
 * Warren opens dozens of connections at each start, and Node checks an Ed25519 certificate in a fraction of the time
 * that it needs for a P-256 one. Browsers do not take Ed25519.
 */
const KEYS = { Ed25519: ["ed25519"], "P-256": ["ec", "-pkeyopt", "ec_paramgen_curve:P-256"] };

/** One authority signs the API server's certificate and its clients'. */
export function createAuthority(dir: string, key: keyof typeof KEYS = "Ed25519") {
  const newKey = ["-newkey", ...KEYS[key], "-nodes"];
  const openssl = (...args: string[]) => execFileSync("openssl", args, { cwd: dir, stdio: "pipe" });
  openssl("req", "-x509", ...newKey, "-subj", "/CN=lab", "-days", "7", "-keyout", "ca.key", "-out", "ca.crt");

  function issue(subject: string, extensions: string[]) {
    const serial = String(randomInt(1, 2 ** 47));
    const at = (suffix: string) => path.join(dir, `${serial}.${suffix}`);
    fs.writeFileSync(at("ext"), extensions.join("\n"));
    openssl("req", ...newKey, "-subj", subject, "-keyout", at("key"), "-out", at("csr"));
    const signing = ["-CA", "ca.crt", "-CAkey", "ca.key", "-set_serial", serial, "-days", "7"];
    openssl("x509", "-req", "-in", at("csr"), ...signing, "-extfile", at("ext"), "-out", at("crt"));
    return { certFile: at("crt"), keyFile: at("key") };
  }

  return {
    caFile: path.join(dir, "ca.crt"),
    serverCertificate: () =>
      issue("/CN=kube-apiserver", ["extendedKeyUsage=serverAuth", "subjectAltName=IP:127.0.0.1,DNS:localhost"]),
    clientCertificate: (user: string, group?: string) =>
      issue(`/CN=${user}${group ? `/O=${group}` : ""}`, ["extendedKeyUsage=clientAuth"]),
  };
}
