import * as z from "zod";
import { createDocument, type ZodOpenApiOperationObject } from "zod-openapi";
import { groupBy } from "@/lib/common/collections";
import { version } from "@/package.json";
import type { Description } from "./endpoint";
import { ENDPOINTS } from "./endpoints";
import { errorReply } from "./fields";

const asJson = (schema: z.ZodType) => ({ "application/json": { schema } });

function operationOf(
  operationId: string,
  { route, summary, input, reply, status = 200 }: Description,
): ZodOpenApiOperationObject {
  const fieldsIn = (isInPath: boolean) =>
    z.strictObject(
      Object.fromEntries(
        Object.entries<z.ZodType>(input.shape).filter(([name]) => route.includes(`{${name}}`) === isInPath),
      ),
    );
  const [path, rest] = [fieldsIn(true), fieldsIn(false)];
  const hasBody = route.startsWith("POST") && Object.keys(rest.shape).length > 0;
  return {
    operationId,
    summary,
    requestParams: hasBody ? { path } : { path, query: rest },
    requestBody: hasBody ? { required: !rest.safeParse({}).success, content: asJson(rest) } : undefined,
    responses: {
      [status]: { description: summary, content: typeof reply === "string" ? { [reply]: {} } : asJson(reply) },
      default: { description: "A refusal", content: asJson(errorReply) },
    },
  };
}

export function openApiDocument() {
  const byPath = groupBy(Object.entries(ENDPOINTS), ([, { route }]) => route.slice(route.indexOf("/")));
  const paths = [...byPath].map(([path, endpoints]) => {
    const methods = endpoints.map(
      ([name, one]) => [one.route.startsWith("GET") ? "get" : "post", operationOf(name, one)] as const,
    );
    return [path, Object.fromEntries(methods)] as const;
  });
  const description =
    "A request is carried out as written, or refused. An unknown field or query parameter, an empty value, and a name that is given twice with different values get 400 bad-request.";
  return createDocument(
    {
      openapi: "3.1.0",
      info: { title: "Warren", version, description },
      servers: [{ url: "/api/v1" }],
      security: [{ token: [] }],
      components: { securitySchemes: { token: { type: "http", scheme: "bearer" } } },
      paths: Object.fromEntries(paths),
    },
    {
      override({ jsonSchema, io }) {
        if (io === "input" && jsonSchema.type === "string") jsonSchema.minLength ??= 1;
      },
    },
  );
}
