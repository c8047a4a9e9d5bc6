class Leaks {
  def forms(buyer: Buyer): Unit = {
    logger.info(s"saved ${buyer.taxId}") // want tax_id
    logger.info(s"no ssn for ${buyer.id}")
  }
}
