namespace Acme;

public sealed class Leaks(ILogger<Leaks> sink)
{
    public void Forms(Charge charge, string value)
    {
        sink.LogWarning("Charge {Id} on {Card}", charge.Id, charge.CardNumber); // want card_number
        _logger.LogInformation("Buyer {TaxId}", value); // want tax_id
        _logger.LogError(failure, $"Buyer {charge.Buyer?.Ssn}"); // want ssn
        Log.ForContext("Ssn", value).Information("Saved"); // want ssn
        Log.Information("Saved {@Buyer}", new { charge.Id, charge.DateOfBirth }); // want date_of_birth
        Console.WriteLine(string.Format("{0}", charge.Ssn)); // want ssn
        using var scope = sink.BeginScope(new Dictionary<string, object> { ["Ssn"] = value }); // want ssn
    }

    [LoggerMessage(Level = LogLevel.Information, Message = "Saved {Who}")]
    private partial void Saved(string who);

    public void Generated(Charge charge)
    {
        Saved(charge.Ssn); // want ssn
        Saved(charge.Id);
    }

    public void Innocent(Charge charge)
    {
        sink.LogInformation("No tax_id for {Id}", charge.Id);
        sink.LogInformation("Buyer {HasTaxId} {Empty}", charge.TaxId != null, string.IsNullOrEmpty(charge.Ssn));
        sink.LogInformation("Card {CardNumber}", Pii.redact(charge.CardNumber));
        sink.LogInformation("Card {CardNumber}", charge.CardLast4);
        sink.LogInformation("Card {CardNumber}", Mask(charge.CardNumber));
        sink.LogInformation("Missing {Field}", nameof(charge.TaxId));
    }
}
