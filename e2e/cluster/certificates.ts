import { execFileSync } from "node:child_process";
import { randomInt } from "node:crypto";
import fs from "node:fs";
import path from "node:path";

const NEW_KEY = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes"];

/** One authority signs the API server's certificate and its clients'. */
export function createAuthority(dir: string) {
  const openssl = (...args: string[]) => execFileSync("openssl", args, { cwd: dir, stdio: "pipe" });
  openssl("req", "-x509", ...NEW_KEY, "-subj", "/CN=lab", "-days", "7", "-keyout", "ca.key", "-out", "ca.crt");

  function issue(subject: string, extensions: string[]) {
    const serial = String(randomInt(1, 2 ** 47));
    const at = (suffix: string) => path.join(dir, `${serial}.${suffix}`);
    fs.writeFileSync(at("ext"), extensions.join("\n"));
    openssl("req", ...NEW_KEY, "-subj", subject, "-keyout", at("key"), "-out", at("csr"));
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
