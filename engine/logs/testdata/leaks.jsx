const log = require("./log");

export function Form({ buyer }) {
  const submit = () => log.info("sending", buyer.ssn); // want ssn
  log.info("showing the ssn field", buyer.id);
  return <input value={buyer.ssn} onBlur={() => console.debug(buyer.date_of_birth)} />; // want date_of_birth
}
