/** @type {any} */
const nothing = new Proxy(function () {}, {
  get: (target, key) =>
    key === "prototype" ? target.prototype
      : key === Symbol.toPrimitive ? () => ""
      : key === Symbol.iterator ? () => [].values()
      : key === "then" || typeof key === "symbol" ? undefined : nothing,
  apply: () => nothing,
  construct: (_, __, kind) => (kind === nothing ? nothing : Object.create(kind.prototype)),
});

module.exports = nothing;
