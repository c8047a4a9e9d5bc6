func forms(buyer: Buyer) {
    print("saved \(buyer.ssn)") // want ssn
    logger.info("no ssn for \(buyer.id)")
}
