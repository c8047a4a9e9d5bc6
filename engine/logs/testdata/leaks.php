<?php

final class Leaks
{
    public function __construct(private LoggerInterface $sink) {}

    public function forms(Buyer $buyer, array $form, Request $request, string $value): void
    {
        $this->sink->info("saved {$buyer->taxId}"); // want tax_id
        $this->logger->info('saved', ['born' => $buyer->getDateOfBirth()]); // want date_of_birth
        Log::warning('saved', ['ssn' => $value]); // want ssn
        Log::channel('audit')->info('saved ' . $form['card_number']); // want card_number
        logger()->error(sprintf('who %s', $request->input('ssn'))); // want ssn
        Log::info('saved', compact('ssn')); // want ssn
        error_log("who $buyer->ssn"); // want ssn
    }

    public function innocent(Buyer $buyer, array $form): void
    {
        $buyer->taxId = $form['tax_id'];
        $this->sink->info('no tax_id', ['buyer' => $buyer->id, 'field' => 'ssn']);
        $this->sink->info('saved', ['ssn' => isset($form['ssn']), 'a' => strlen($buyer->ssn), 'b' => empty($buyer->ssn)]);
        $this->sink->info('saved', ['ssn' => $this->mask($buyer->ssn)]);
        $this->sink->info('{ssn} of {id}', ['ssn' => '***', 'id' => $buyer->id]);
        printf('%s', $buyer->ssn);
    }
}

function indirect($row, $request) {
    error_log("row $row[tax_id]"); // want tax_id
    Log::info('form', $request->only(['name', 'ssn'])); // want ssn
    $dump = var_export($row['ssn'], true);
    error_log($dump); // want ssn
}

function compacted($id, $name, $plan, $ssn) {
    Log::info('paid', compact('id', 'name', 'plan', 'ssn')); // want ssn
    Log::info('paid', compact('id', 'name'));
}
