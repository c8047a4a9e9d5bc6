#include <iostream>

void forms(const Buyer& buyer, FILE* report) {
    LOG(INFO) << "saved " << buyer.tax_id(); // want tax_id
    std::cerr << "saved " << buyer.ssn << std::endl; // want ssn
    spdlog::warn("saved {}", buyer.ssn); // want ssn
    fprintf(stderr, "%s", buyer.ssn); // want ssn
    fprintf(report, "%s", buyer.ssn);
    LOG(INFO) << "no ssn for " << buyer.id;
}
