import pino from "pino";
import debug from "debug";
import sink from "./logger";

const out = pino({ redact: ["ssn"] });
const trace = debug("orders");
const { warn } = console;

export class Leaks {
  constructor(private readonly audit: Logger) {}

  forms(user: User, value: string, req: Request) {
    const { id, ssn, taxId: who } = user;
    console.log(`saved ${user.taxId}`); // want tax_id
    console.error("saved", user?.cardNumber); // want card_number
    console.log("ssn", value); // want ssn
    out.info({ id, ssn }, "saved"); // want ssn
    out.info({ buyer: { dateOfBirth: value } }); // want date_of_birth
    out.child({ who }).info("saved"); // want tax_id
    sink.warn(JSON.stringify({ a: req.body["tax_id"] })); // want tax_id
    this.audit.log(user.ssn as string); // want ssn
    req.log.info(user.family.map((m) => m.ssn).join(",")); // want ssn
    user.cardNumbers.forEach((n) => out.info(n)); // want card_number
    user.orders.forEach((o) => out.info(o));
    trace("saved %s", ssn); // want ssn
    console["log"](ssn); // want ssn
    out[req.level](ssn); // want ssn
    warn(ssn); // want ssn
    process.stdout.write(ssn + "\n"); // want ssn
    const entry = { id, ssn };
    out.info({ ...entry }); // want ssn
    out.info(entry.id);
  }

  innocent(user: User, toast: Toaster) {
    const { ssn, ...rest } = user;
    out.info(rest, "saved without ssn"); // want card_number? tax_id?
    out.info({ hasSsn: !!ssn, taxId: Boolean(user.taxId), length: ssn.length });
    out.info({ ssn: "[redacted]", cardNumber: mask(user.cardNumber) });
    out.info({ ssn: ssn ? "set" : "unset", kind: typeof user.taxId });
    out.info(omit(user, "ssn")); // want card_number? tax_id?
    out.info({ ...user.summary, ssn: undefined });
    out.info(ssn && "has one");
    console.log(user.className, Math.log(user.ssn.length));
    out.info(Object.keys({ ssn }), user.form.errors.ssn);
    toast.info(ssn);
    dialog.warn(ssn);
    const safe = { id: user.id, ssn };
    safe.ssn = "***";
    out.info(safe);
    const whole = { id: user.id, ssn };
    out.info({ ...whole, ssn: "***" });
    const record = { id: user.id, ssn };
    const { ssn: hidden, ...shown } = record;
    out.info(shown);
  }
}

function indirect(user: User) {
  console.log.call(console, user.ssn); // want ssn
  console.assert(user.active, user.ssn); // want ssn
  const say = console.log.bind(console);
  say(user.ssn); // want ssn
}

function collections(people: Person[], ssns: string[], person: Person) {
  ssns.forEach(console.log); // want ssn
  ssns.forEach((one, i) => console.log(i, one)); // want ssn
  save(person.ssn).catch(console.error);
  const rows = people.map((p) => ({ id: p.id, ssn: p.ssn }));
  console.log(rows); // want ssn
  console.log(rows.map((row) => row.id), ssns.map(mask), Document.Ssn);
  const whole = { id: person.id, ssn: person.ssn };
  console.log(omit(whole, ["ssn"]), pick(whole, ["id"]));
  console.log(pick(whole, ["ssn"])); // want ssn
}
