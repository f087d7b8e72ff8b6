<?xml version="1.0" encoding="UTF-8"?>
<quiz>
{% for cases in exam.cases %}
{% set number = loop.index %}
  <question type="category">
    {# A slash starts a subcategory, unless it is doubled. #}
    <category><text>$course$/top/{{ exam.title | replace("/", "//") }} {{ exam.code }}/Question {{ "%02d" % number }}, {{ cases[0].maker }}</text></category>
  </question>
{% for question in cases %}
  <question type="multichoice">
    <name><text>Question {{ number }}, version {{ loop.index }}</text></name>
    <questiontext format="html">
      <text>{{ asked(question, "@@PLUGINFILE@@/figure.png") }}</text>
{% if question.figure %}
      <file name="figure.png" path="/" encoding="base64">{{ question.figure | png | base64 }}</file>
{% endif %}
    </questiontext>
    <generalfeedback format="html"><text>{{ block(question.worked) }}</text></generalfeedback>
    <defaultgrade>{{ exam.points }}</defaultgrade>
    <single>true</single>
    <shuffleanswers>false</shuffleanswers>
    <answernumbering>ABCD</answernumbering>
{% for option in question.options %}
    <answer fraction="{{ 0 if option.why_wrong else 100 }}" format="html">
      <text>{{ block(option.text) }}</text>
      <feedback format="html"><text>{{ block(option.why_wrong) }}</text></feedback>
    </answer>
{% endfor %}
  </question>
{% endfor %}
{% endfor %}
</quiz>
