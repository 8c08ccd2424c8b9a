from django.urls import path

from symopt.web.teacher import editor, people, publishing, views

app_name = "teacher"
urlpatterns = [
    path("", views.home, name="home"),
    path("course", views.course, name="course"),
    path("new", editor.new, name="new"),
    path("sheets/<slug:slug>/", editor.write, name="write"),
    path("sheets/<slug:slug>/save", editor.save, name="save"),
    path("sheets/<slug:slug>/preview", editor.preview, name="preview"),
    path("sheets/<slug:slug>/files", editor.files, name="files"),
    path("sheets/<slug:slug>/restore", editor.restore, name="restore"),
    path("sheets/<slug:slug>/download", editor.download, name="download"),
    path("sheets/<slug:slug>/delete", editor.delete, name="delete"),
    path("sheets/<slug:slug>/validate", publishing.validate, name="validate"),
    path("sheets/<slug:slug>/publish", publishing.publish, name="publish"),
    path("sheets/<slug:slug>/correct", publishing.correct, name="correct"),
    path("sheets/<slug:slug>/apply", publishing.apply, name="apply"),
    path("students/", people.students, name="students"),
    path("students/import", people.import_roster, name="import"),
    path("students/add", people.add_student, name="add"),
    path("students/links", people.links, name="links"),
    path("students/<int:person>/", people.student, name="person"),
    path("students/<int:person>/extend/<slug:slug>", people.extend, name="extend"),
    path("staff/", people.staff, name="staff"),
    path("people/<int:person>/link", people.link, name="link"),
    path("people/<int:person>/membership", people.membership, name="membership"),
]
