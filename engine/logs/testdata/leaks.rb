class Leaks
  def forms(params, user)
    Rails.logger.error "failed #{params[:card_number]}" # want card_number
    logger.info { "who #{user.ssn}" } # want ssn
    @logger.warn("who %s" % user.tax_id) # want tax_id
    logger.info(message: "saved", ssn: params[:value]) # want ssn
    logger.info params.dig(:buyer, :ssn) # want ssn
    logger.info "who #{@ssn.to_s}" # want ssn
    logger.tagged(user.ssn) { save } # want ssn
    puts user.date_of_birth # want date_of_birth
    $stderr.puts user.ssn # want ssn
    Journal::note(user.ssn) # want ssn
    entry = { id: user.id, who: user.ssn }
    logger.info entry.to_json # want ssn
  end

  def innocent(params, user)
    logger.info "no tax_id for #{user.id}"
    logger.info "#{user.ssn.present?} #{user.tax_id.nil?} #{user.ssn.length} #{user.ssn?}"
    logger.info params.except(:ssn)
    logger.info params.key?(:ssn)
    logger.info mask(user.ssn)
    logger.info user.ssn.mask
    logger.tagged("buyers") { store(user.ssn) }
  end
end

def shovelled(user, rows)
  logger << "ssn #{user.ssn}" # want ssn
  Rails.logger << user.tax_id # want tax_id
  $stdout << "of " << user.tax_id # want tax_id
  @logger << user.id
  rows << user.id << user.ssn
  logger.info rows.join(" ") # want ssn
end
