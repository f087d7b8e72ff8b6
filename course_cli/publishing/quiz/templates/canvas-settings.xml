<?xml version="1.0" encoding="UTF-8"?>
<quiz identifier="{{ name }}" xmlns="http://canvas.instructure.com/xsd/cccv1p0">
  <title>{{ exam.title }}</title>
  <quiz_type>assignment</quiz_type>
  <points_possible>{{ exam.points * exam.cases | length }}</points_possible>
  <allowed_attempts>1</allowed_attempts>
  <shuffle_answers>false</shuffle_answers>
  {# Whoever finishes first must not see the answers. #}
  <hide_results>always</hide_results>
  <show_correct_answers>false</show_correct_answers>
  <available>false</available>
</quiz>
