import { runtime } from "@/lib/server/current";

export const POST = (request: Request) => runtime().serveSignIn("token", request);
