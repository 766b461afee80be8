import type { Access } from "@/lib/access/access";
import type { Engine } from "@/lib/engine/engine";
import type { Services } from "@/lib/engine/services";
import type { Feed } from "@/lib/live/feed";

/** What the endpoints work with. A process has one of each. */
export type Parts = { services: Services; engine: Engine; access: Access; feed: Feed };
