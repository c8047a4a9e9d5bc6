use tracing::{info, warn};

fn forms(buyer: &Buyer, value: &str) {
    let ssn = buyer.identity();
    warn!(identity = %buyer.ssn, "too many"); // want ssn
    info!(tax_id = value, "saved"); // want tax_id
    info!(?ssn, "saved"); // want ssn
    log::error!("failed {}", buyer.card_number); // want card_number
    tracing::debug!("who {ssn}"); // want ssn
    println!("{:?}", buyer.date_of_birth.to_string()); // want date_of_birth
    let tax = buyer.tax_id.as_deref().unwrap_or("-");
    info!(tax); // want tax_id
    let line = format!("who {}", buyer.ssn.clone());
    info!("{}", line); // want ssn
}

fn innocent(buyer: &Buyer, out: &mut File) {
    info!(buyer = %buyer.id, "no ssn");
    info!(present = buyer.ssn.is_some(), length = buyer.tax_id.len());
    info!("{}", mask(&buyer.ssn));
    write!(out, "{}", buyer.ssn);
    table!(buyer.ssn);
    assert!(buyer.ssn.is_some());
}

#[tracing::instrument] // want ssn
fn recorded(id: u64, ssn: &str) {}

#[instrument(skip(ssn), fields(who = %buyer.tax_id))] // want tax_id
fn partly(buyer: &Buyer, ssn: &str) {}

#[instrument(skip_all)]
fn skipped(ssn: &str) {}

#[cfg(test)]
mod tests {
    fn shows(buyer: &Buyer) {
        println!("}} {}", buyer.ssn);
    }
}

fn after_the_tests(buyer: &Buyer) {
    println!("{}", buyer.ssn); // want ssn
}
