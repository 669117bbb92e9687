<?xml version="1.0" encoding="utf-8"?>
<feed xmlns="http://www.w3.org/2005/Atom">
  <id>{{ feed.urn }}</id>
  <title type="text">Mentions of {{ report.query }}</title>
  <updated>{{ report.looked_at }}</updated>
  <author><name>salticid</name></author>
  {% for entry in entries %}
  <entry>
    <id>{{ entry.id.urn }}</id>
    <title type="text">{{ entry.title or entry.url }}</title>
    <link href="{{ entry.url }}"/>
    <updated>{{ entry.first_seen or report.looked_at }}</updated>
    {% if entry.author %}
    <author><name>{{ entry.author }}</name></author>
    {% endif %}
    <summary type="text">{{ entry.passage }}</summary>
  </entry>
  {% endfor %}
</feed>
