import { kubernetesBin } from "./binaries";

export default function installBinaries() {
  kubernetesBin();
}
