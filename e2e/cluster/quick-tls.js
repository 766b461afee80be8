// Import this to make the process's TLS handshakes cheaper. Left to itself, Node 20 can agree on a key with the P-384
// curve, which doubles their cost. Each start of Warren makes dozens of them.
import tls from "node:tls";

// The first is preferred. The second is needed to reach a server whose certificate is a P-256 one.
tls.DEFAULT_ECDH_CURVE = "X25519:P-256";
