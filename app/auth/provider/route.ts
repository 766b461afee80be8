import { runtime } from "@/lib/server/current";

export const GET = (request: Request) => runtime().serveSignIn("begin", request);
