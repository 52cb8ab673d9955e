// A real OpenID provider on loopback, for the tests. It takes any password, and a login's groups follow its "+"s.
//
//   node provider.mjs      prints its address, and then reads the client's redirect URI from standard input
import { once } from "node:events";
import { createServer } from "node:http";
import process from "node:process";
import { text } from "node:stream/consumers";
import Provider from "oidc-provider";

const server = createServer().listen(0, "127.0.0.1");
await once(server, "listening");
// For a browser, localhost is another site than the service's 127.0.0.1.
const issuer = `http://localhost:${server.address().port}`;
process.stdout.write(`${issuer}\n`);

const provider = new Provider(issuer, {
  clients: [{ client_id: "detonator", client_secret: "a secret: 100%", redirect_uris: [await text(process.stdin)] }],
  claims: { email: ["email", "email_verified"], groups: ["groups"] },
  findAccount: (_, login) => ({
    accountId: login,
    claims: () => ({
      sub: login, email: `${login.split("+")[0]}@soc.test`, email_verified: true, groups: login.split("+").slice(1),
    }),
  }),
});
// Its pages would load a font from the internet.
provider.use(async (context, next) => {
  await next();
  if (typeof context.body === "string") context.body = context.body.replace(/@import .*;/, "");
});
server.on("request", provider.callback());
process.stdout.write("ready\n");
