from django.urls import include, path

from symopt.web import pages, views

urlpatterns = [
    path("", views.home, name="home"),
    path("enter", views.enter, name="enter"),
    path("leave", views.leave, name="leave"),
    path("jobs/<int:id>", views.job, name="job"),
    path("passages.css", views.passages_css, name="passages_css"),
    path("healthz", views.health, name="health"),
    path("sheets/", include("symopt.web.student.urls")),
    path("teach/", include("symopt.web.teacher.urls")),
    path("mark/", include("symopt.web.marker.urls")),
]
handler400, handler403, handler404, handler500 = pages.malformed, pages.forbidden, pages.missing, pages.failed
