import { runtime } from "@/lib/server/current";

/** The routes are listed in lib/api/endpoints.ts. */
const serve = (request: Request) => runtime().serveApi(request);

export { serve as DELETE, serve as GET, serve as PATCH, serve as POST, serve as PUT };
