import * as z from "zod";
import { createDocument, type ZodOpenApiOperationObject } from "zod-openapi";
import { groupBy } from "@/lib/common/collections";
import { version } from "@/package.json";
import { messageSchema } from "@/lib/server/live/message-schemas";
import type { Description } from "./endpoint";
import { ENDPOINTS } from "./endpoints";
import { failure as usualFailure } from "./schemas/failure-schemas";

const withoutCharset = (contentType: string) => contentType.replace(/;.*/, "");

const contentOf = (body: Description["reply"]) =>
  typeof body === "string" ? { [withoutCharset(body)]: {} } : { "application/json": { schema: body } };

function operationOf(
  operationId: string,
  { route, summary, input, reply, status = 200, failure = usualFailure }: Description,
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
    requestBody: hasBody ? { required: !rest.safeParse({}).success, content: contentOf(rest) } : undefined,
    responses: {
      [status]: { description: summary, content: contentOf(reply) },
      default: { description: "A refusal", content: contentOf(failure) },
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
    "A request is carried out as written, or refused. An unknown field or query parameter, an empty value, and a name that is given twice with different values get 400 bad-request. In replies, a time is ISO 8601 text, and a later release may add fields.";
  return createDocument(
    {
      openapi: "3.1.0",
      info: { title: "Warren", version, description },
      servers: [{ url: "/api/v1" }],
      security: [{ token: [] }],
      components: {
        securitySchemes: { token: { type: "http", scheme: "bearer" } },
        schemas: { StreamMessage: messageSchema },
      },
      paths: Object.fromEntries(paths),
    },
    {
      override({ jsonSchema, io }) {
        if (io === "input" && jsonSchema.type === "string") jsonSchema.minLength ??= 1;
        // A client that is generated from this document must not reject the fields that a later release adds.
        if (io === "output" && jsonSchema.additionalProperties === false) jsonSchema.additionalProperties = {};
      },
    },
  );
}
