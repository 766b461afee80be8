import { plural } from "@/lib/common/words";
import { median, ms, repeat, report, timed } from "./figures";
import { reportBesideFleetPage } from "./first-rows";
import type { Lab } from "./lab";

export const drives = (lab: Lab) =>
  lab.withWarren(async (warren) => {
    const count = plural((await warren.api.get("/drives?limit=0")).total, "drive");
    await reportBesideFleetPage(`Drives page with ${count}`, warren, "/drives?show=all");
    const read = async (route: string) => ms(median(await repeat(15, () => timed(() => warren.api.get(route)))));
    report(`${count} as JSON`, await read("/drives"), `one screen of them ${await read("/drives?limit=180")}`);
  });
