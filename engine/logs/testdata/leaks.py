import json
import logging as lg
import sys
from logging import warning
from numpy import log

import structlog

logger = lg.getLogger(__name__)
out = structlog.get_logger()
TAX_ID = "tax_id"
SSN_PATTERN = r"\d{3}-\d{2}-\d{4}"


def forms(trade, row, user, value, request):
    logger.info(f"tax_id={trade.tax_id}")  # want tax_id
    logger.info(f"{trade.tax_id=}")  # want tax_id
    logger.info("saved %s", trade.customer_tax_id)  # want tax_id
    logger.info("saved %s %s" % (trade.id, user.ssn))  # want ssn
    logger.info("saved {}".format(row["card_number"]))  # want card_number
    logger.info("saved " + str(user.date_of_birth))  # want date_of_birth
    logger.info("saved {u.ssn}".format(u=user))  # want ssn
    logger.info("saved %(id)s %(ssn)s", row)  # want ssn
    logger.info("saved", extra={"tax_id": value})  # want tax_id
    logger.info("saved %s", row.get("ssn", ""))  # want ssn
    logger.info("saved %s", getattr(user, "ssn"))  # want ssn
    logger.info("saved %s", row[TAX_ID])  # want tax_id
    logger.info("tax_id=%s", value)  # want tax_id
    logger.info(f"SSN: {value}")  # want ssn
    logger.exception("failed %s and %s", user.ssn.strip(), user.tax_id or "none")  # want ssn tax_id
    logger.log(lg.INFO, "%s", request.json["taxId"])  # want tax_id
    logger.info("ends in %s", user.ssn[-4:])  # want ssn
    logger.info("%s", obscure(user.ssn))  # want ssn
    logger.info("%s %s", mask(user.ssn), user.ssn)  # want ssn
    logger.info("%s", [u.ssn for u in trade.users])  # want ssn
    logger.info(json.dumps({"who": user.ssn}))  # want ssn
    logger.info("%s", user.account.pin)  # want account.pin
    lg.error(user.ssn)  # want ssn
    lg.getLogger("audit").info(user.ssn)  # want ssn
    warning(user.ssn)  # want ssn
    out.info("saved", ssn=value)  # want ssn
    out.bind(who=user.ssn).info("saved")  # want ssn
    structlog.contextvars.bind_contextvars(tax_id=value)  # want tax_id
    request.app.logger.debug(user.ssn)  # want ssn
    print(user.ssn)  # want ssn
    print("ssn:", value, file=sys.stderr)  # want ssn
    sys.stdout.write(user.ssn)  # want ssn
    telemetry.emit(user.ssn)  # want ssn


def innocent(trade, user, order, repo, report, err):
    audit.record({"trade_id": trade.id, "tax_id": trade.tax_id})
    logger.info("order %s has no tax_id; asking for one", order.id)
    logger.info("invalid tax_id: %s", err)
    logger.info("missing tax_id for %s", order.id)
    logger.info(f"checking the ssn of {user.id}")
    logger.info("field %s is missing from %s", "tax_id", order.id)
    logger.info("field %s is missing", TAX_ID)
    logger.info("{user.ssn} was not an f-string")
    logger.info("%s %s", user.tax_id_present, user.has_tax_id)
    logger.info("%s", user.tax_id is None)
    logger.info("%s", "ssn" in trade.fields)
    logger.info("%s", user.ssn is not None and user.active)
    logger.info("%s %s %s", len(user.ssn), bool(user.ssn), not user.ssn)
    logger.info("%s", "set" if user.ssn else "unset")
    logger.info("%s", user.ssn.startswith("9"))
    logger.info("%s", is_valid(user.ssn))
    logger.info("%s", validate_ssn(user.ssn))
    logger.info("%s", mask(user.ssn))
    logger.info("tax_id=%s", Pii.redact(user.tax_id).upper())
    logger.info("saved", extra={"ssn": mask(user.ssn), "tax_id": "***", "card_number": user.card_last4})
    logger.info("%s %s", user.masked_ssn, user.ssn_hash)
    logger.info("%s %s", order.tax_identifier_kind, order.syntax_id)
    logger.info("%s %s", SSN_PATTERN, Fields.TAX_ID)
    logger.info("%s", repo.find_by_ssn(user.ssn).id)
    logger.info("%s", order.pin)
    logger.addFilter(Redactor(user.ssn))
    print(user.ssn, file=report)
    messages.warning(request, user.ssn)
    log(user.ssn)
    # logger.info(user.ssn)


def through_locals(row, user, repo, client):
    who = row["tax_id"]
    message = "skipping {}".format(who)
    logger.warning(message)  # want tax_id
    line = "buyer "
    line += user.ssn
    logger.info(line)  # want ssn
    payload = {"id": user.id, "who": user.ssn}
    logger.info("%s", payload)  # want ssn
    logger.info("%s", payload["id"])
    logger.info("%s", payload.get("id"))
    logger.info("%s", payload["who"])  # want ssn
    payload.pop("who")
    logger.info("%s", payload)
    context = {}
    logger.info("%s", context)
    context["card_number"] = row.pan
    logger.info("%s", context)  # want card_number
    parts = []
    parts.append(user.ssn)
    logger.info(", ".join(parts))  # want ssn
    ident, secret = user.id, user.ssn
    logger.info(ident)
    logger.info(secret)  # want ssn
    for number in user.card_numbers:
        logger.info(number)  # want card_number
    for key, count in repo.counts_by_ssn():
        logger.info(count)
    buyer = repo.load(user.ssn)
    logger.info("%s %s", buyer, buyer.id)
    reply = client.post("/check", json={"ssn": user.ssn})
    logger.info("%s %s", reply.status_code, reply.text)
    present = user.ssn is not None
    logger.info("%s", present)
    ssn = mask(user.ssn)
    logger.info("%s", ssn)
    who = user.id
    logger.info(who)
    tax_id = repo.next()
    logger.info(tax_id)  # want tax_id
    customer = Customer(id=user.id, ssn=user.ssn)
    logger.info("%s", customer.id)


def branches(user, verbose):
    who = user.id
    if verbose:
        who = user.ssn
    logger.info(who)  # want ssn


def note(text, level="info"):
    logger.info("note: %s", text)


def note_twice(text):
    note(text)


def note_id(thing):
    logger.info("%s", thing.id)


def describe(user):
    return f"{user.name} ({user.ssn})"


def wrappers(user):
    note(user.ssn)  # want ssn
    note_twice(f"born {user.date_of_birth}")  # want date_of_birth
    note(user.id, level=user.ssn)
    note(mask(user.ssn))
    note_id({"id": user.id, "ssn": user.ssn})
    logger.info(describe(user))  # want ssn


class Forms:
    def more(self, user, value, context, today):
        self.who = user.ssn
        logger.info(self.who)  # want ssn
        log_event("saved", who=user.ssn)  # want ssn?
        context.log(user.ssn)  # want ssn
        logger.info(user.date_of_birth.year)  # want date_of_birth
        logger.info(user.tax_ids["DE"])  # want tax_id

    def look_alikes(self, user, value, change_log, today):
        logger.info(self.whom)
        log_in(user.ssn)
        change_log.push(user.ssn)
        logger.info("%s %s", user.tax_id.issuer, Ssn.PATTERN)
        try:
            charge(user)
        except Declined as e:
            logger.info("tax_id=%s ssn=%s card_number=%s", user.tax_id_source, user.id, e)
        logger.info("update_tax_id", value)
        logger.info("getTaxId", value)
        logger.info("saved", extra={"ssn": {"present": True}})
        age = (today - user.date_of_birth).days // 365
        logger.info(age)


class Receipt:
    def __init__(self, user):
        self.holder = user.ssn

    def show(self, user):
        logger.info(self.holder)  # want ssn
        logger.info("%s", user.verified_tax_id)  # want tax_id
        logger.info("%s", luhn_valid(user.card_number))
        say = logger.warning if user.late else logger.info
        say("%s", user.ssn)  # want ssn
        getattr(logger, user.level)(user.ssn)  # want ssn


class Card:
    @property
    def label(self):
        return f"{self.name} {self.card_number}"

    @property
    def safe_label(self):
        return mask(self.card_number)

    def show(self, context):
        logger.info(self.label)  # want card_number
        logger.info(self.safe_label)
        context.setdefault("who", self.ssn)
        logger.info("shown", extra=context)  # want ssn


class Import:
    def load(self, row):
        self.current, self.position = row["ssn"], row["line"]

    def fail(self):
        logger.error("failed on %s", self.current)  # want ssn
        logger.error("failed at %s", self.position)
