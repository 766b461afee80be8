import * as z from "zod";
import { groupBy } from "@/lib/common/collections";
import { version } from "@/package.json";
import type { Description } from "./endpoint";
import { ENDPOINTS } from "./endpoints";
import { errorReply } from "./fields";

function jsonSchema(schema: z.ZodType) {
  const { $schema: _dialect, ...rest } = z.toJSONSchema(schema, { io: "input" });
  return rest;
}

const asJson = (schema: object) => ({ "application/json": { schema } });

const notEmpty = (schema: z.core.JSONSchema._JSONSchema | undefined) =>
  typeof schema === "object" && (schema.type === "string" || schema.anyOf) ? { minLength: 1, ...schema } : schema;

function operationOf(operationId: string, { route, summary, input, reply, status = 200 }: Description) {
  const { properties = {} } = jsonSchema(input);
  const fields = Object.entries<z.ZodType>(input.shape).map(([name, field]) => ({
    name,
    in: route.includes(`{${name}}`) ? "path" : route.startsWith("GET") ? "query" : "body",
    required: !field.safeParse(undefined).success,
    schema: notEmpty(properties[name]),
  }));
  const body = fields.filter((field) => field.in === "body");
  const required = body.filter((field) => field.required).map(({ name }) => name);
  const bodySchema = {
    type: "object",
    properties: Object.fromEntries(body.map(({ name, schema }) => [name, schema])),
    required,
    additionalProperties: false,
  };
  return {
    operationId,
    summary,
    parameters: fields.filter((field) => field.in !== "body"),
    requestBody: body.length > 0 ? { required: required.length > 0, content: asJson(bodySchema) } : undefined,
    responses: {
      [status]: {
        description: summary,
        content: typeof reply === "string" ? { [reply]: {} } : asJson(jsonSchema(reply)),
      },
      default: { description: "A refusal", content: asJson(jsonSchema(errorReply)) },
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
  return {
    openapi: "3.1.0",
    info: {
      title: "Warren",
      version,
      description:
        "A request is carried out as written, or refused. An unknown field or query parameter, an empty value, and a name that is given twice with different values get 400 bad-request.",
    },
    servers: [{ url: "/api/v1" }],
    security: [{ token: [] }],
    components: { securitySchemes: { token: { type: "http", scheme: "bearer" } } },
    paths: Object.fromEntries(paths),
  };
}
