package com.acme

private val logger = KotlinLogging.logger {}

class Leaks(private val sink: Logger) {
    fun forms(c: Customer, ssn: String) {
        logger.warn { "born ${c.dateOfBirth}" } // want date_of_birth
        logger.error(failure) { "who $ssn" } // want ssn
        sink.info("saved {}", c.taxId ?: "none") // want tax_id
        Log.d(TAG, "saved " + c.cardNumber) // want card_number
        println(c?.ssn) // want ssn
        c.ssn?.let { logger.info("who {}", it) } // want ssn
        val line = "who ${c.ssn}"
        logger.info { line } // want ssn
    }

    fun innocent(c: Customer) {
        logger.info { "no ssn for ${c.id}" }
        logger.info { "${c.ssn.isNullOrBlank()} ${c.taxId != null} ${c.ssn.length}" }
        logger.info { "${c.ssn.mask()}" }
        val adult = c.dateOfBirth.plusYears(18) <= today
        logger.info { "adult: $adult" }
    }
}
