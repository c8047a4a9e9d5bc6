package com.acme;

import static net.logstash.logback.argument.StructuredArguments.kv;

@Slf4j
class Leaks {
    private static final Logger AUDIT = LoggerFactory.getLogger("audit");
    private static final String SSN_FIELD = "ssn";
    private static final String TAX_ID = "taxId";
    private final org.slf4j.Logger sink;
    private String taxId;

    void forms(Customer c, String value, ResultSet rs, List<Customer> all) {
        log.info("saved {}", c.getTaxId()); // want tax_id
        log.info("saved {}", c.taxId()); // want tax_id
        log.info("saved {}", taxId); // want tax_id
        log.info("saved {}", this.taxId); // want tax_id
        AUDIT.warn("saved " + c.getSsn().getValue()); // want ssn
        sink.error(String.format("saved %s", rs.getString("card_number"))); // want card_number
        log.info("id={} taxId={}", c.getId(), value); // want tax_id
        log.info("saved", kv("ssn", value)); // want ssn
        log.atInfo().addKeyValue("who", c.getSsn()).log("saved"); // want ssn
        log.debug(() -> "born " + c.getDateOfBirth()); // want date_of_birth
        log.info("{}", all.stream().map(Customer::getSsn).toList()); // want ssn
        LOGGER.log(Level.INFO, "saved {0}", new Object[] {c.getSsn()}); // want ssn
        MDC.put("ssn", value); // want ssn
        MDC.put(SSN_FIELD, value); // want ssn
        System.out.println("saved %s".formatted(c.getSsn())); // want ssn
        Optional.ofNullable(c.getSsn()).ifPresent(s -> log.info("{}", s)); // want ssn
        String who = Objects.requireNonNull(c.getSsn());
        log.info(who); // want ssn
        StringBuilder line = new StringBuilder();
        line.append("who ").append(c.getSsn());
        log.info(line.toString()); // want ssn
        Map<String, Object> fields = new HashMap<>();
        fields.put("ssn", value);
        log.info("{}", fields); // want ssn
    }

    void innocent(Customer c, Repository repo, Map<String, String> form, List<Customer> all) {
        log.info("no tax_id for {}", /* never the ssn */ c.getId());
        log.info("{} {}", c.hasTaxId(), c.isSsnVerified());
        log.info("{} {}", c.getTaxId() != null, c.getSsn().isEmpty());
        log.info("{} {}", c.getSsn().length(), StringUtils.isBlank(c.getSsn()));
        log.info("{}", Objects.nonNull(c.getSsn()));
        log.info("{}", Pii.redact(c.getSsn()));
        log.info("{} {}", TAX_ID, ErrorCode.INVALID_TAX_ID);
        log.info("{}", form.containsKey("ssn"));
        log.info("{}", c.getTaxIdType());
        log.info("{}", getClass().getSimpleName() + c.getBusinessName());
        log.info("{}", all.stream().filter(x -> x.getSsn() != null).count());
        Customer found = repo.findBySsn(c.getSsn()).orElseThrow();
        log.info("{} {}", found, found.getId());
        Invoice invoice = new Invoice(c.getId(), c.getTaxId());
        log.info("{}", invoice.getId());
        Invoice built = Invoice.builder().id(c.getId()).taxId(c.getTaxId()).build();
        log.info("{}", built.getId());
        Invoice made = Invoice.of(c.getId(), c.getTaxId());
        log.info("{} {}", made.getId(), made.total());
        int age = c.getDateOfBirth().until(today).getYears();
        log.info("{}", age);
        String standIn = vault.tokenize(c.getCardNumber());
        log.info(standIn);
        MDC.remove("ssn");
        form.put("ssn", c.getSsn());
        auditLog.record(c.getSsn());
        throw new IllegalStateException(c.getSsn());
    }
}

class Parsed {
    void show(Customer c) {
        LocalDate born = LocalDate.parse(c.getDateOfBirth());
        log.info("{}", born); // want date_of_birth
        log.info("ssn={}", c.getId());
        log.info("{}", result.hasFieldErrors("ssn"));
    }
}

class Search {
    void find(@RequestParam("ssn") String query, @RequestParam("page") int page) {
        log.info("search {}", query); // want ssn
        log.info("page {}", page);
    }
}
