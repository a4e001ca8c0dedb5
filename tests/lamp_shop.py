"""A shop whose pages give two tables: one of its lamps, and one of its opening hours."""

from html import escape

from sites import prose, titled

WEIGHTS = ["900 g", "2.5 kg", "1.2 kg", "10 kg", "3 kg"]
DAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"]


def lamp(number, shade):
    facts = {
        "SKU": f"L-{number}",
        "Weight": WEIGHTS[number % len(WEIGHTS)],
        "Shade colour": escape(shade),
        "Rooms": f"<ul><li>{('Hall', 'Study', 'Kitchen')[number % 3]}</li><li>Room {number}</li></ul>",
    }
    rows = "".join(f"<tr><th>{label}</th><td>{value}</td></tr>" for label, value in facts.items())
    story = "".join(f"<p>{prose(100 * number + part, 80)}</p>" for part in range(12))
    return titled(f"Lamp {number}", f"<p>£{number + 10}.50</p>{story}<table>{rows}</table>")


def lamp_shop(count, first_shade="Red"):
    shades = [first_shade, *(("Blue", "Green", "Amber")[number % 3] for number in range(1, count))]
    hours = "".join(f"<tr><td>{day}</td><td>{8 + at}:30</td><td>{at + 2}</td></tr>" for at, day in enumerate(DAYS))
    table = f"<h2>Hours</h2><table><tr><th>Day</th><th>Opens</th><th>Staff</th></tr>{hours}</table>"
    pages = {f"/lamps/{number}": lamp(number, shade) for number, shade in enumerate(shades)}
    return pages | {"/visit": titled("Visit us", f"<p>{prose('visit')}</p>{table}")}
