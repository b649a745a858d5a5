import { readFileSync } from 'node:fs';
import { Ajv } from 'ajv';

/** What is wrong with these calls under an OpenAPI description of GitHub's API. A field it does not name is wrong. */
export function faultsUnder(specFile: string, calls): string[] {
  const spec = JSON.parse(readFileSync(specFile, 'utf8'));
  const ajv = new Ajv({ strict: false, validateFormats: false, coerceTypes: true });
  const { schemas, parameters: shared } = spec.components;
  const components = { schemas: { 'app-permissions': schemas['app-permissions'] } };
  const valid = (schema, value) => ajv.validate({ ...schema, additionalProperties: false, components }, value);
  const templates = Object.keys(spec.paths).sort((one, other) => one.split('{').length - other.split('{').length);

  return calls.flatMap(({ method, path, query, body }) => {
    const template = templates.find((it) => new RegExp(`^${it.replace(/\{.+?\}/g, '[^/]+')}$`).test(path));
    const operation = spec.paths[template]?.[method.toLowerCase()];
    if (!operation) return `${method} ${path} is no operation`;
    const parameters = (operation.parameters ?? []).map((it) => shared[it.$ref?.split('/').at(-1)] ?? it);
    const properties = Object.fromEntries(parameters.map(({ name, schema }) => [name, schema]));
    const required = parameters.filter((it) => it.required).map(({ name }) => name);
    const inPath = template.split('/').map((part, at) => [/^\{(.+)\}$/.exec(part)?.[1], path.split('/')[at]]);
    const given = { ...query, ...Object.fromEntries(inPath.filter(([name]) => name)) };
    const bodySchema = operation.requestBody?.content['application/json'].schema ?? {};
    const fits = valid({ properties, required }, given) && valid(bodySchema, body ?? {});
    return fits ? [] : `${method} ${path}: ${ajv.errorsText()}`;
  });
}
